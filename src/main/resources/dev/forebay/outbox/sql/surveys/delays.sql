-- Says how long each of the backlogs $1 stays locked by another owner than $2, and how long all its groups stay
-- limited. Neither time is over an hour.
SELECT key AS queue,
       ceil(extract(epoch FROM least(greatest(locked_until, now()), now() + interval '1 hour') - now()) * 1000)::bigint AS locked_millis,
       ceil(extract(epoch FROM least(greatest(limited_until, now()), now() + interval '1 hour') - now()) * 1000)::bigint AS limited_millis
FROM unnest($1::text[]) key, LATERAL (
    SELECT (SELECT lease_until FROM forebay.drains WHERE queue = key AND owner IS DISTINCT FROM $2) AS locked_until,
           (SELECT min(CASE WHEN is_limited THEN first_due ELSE now() END) FROM forebay.rounds WHERE queue = key) AS limited_until
) found
