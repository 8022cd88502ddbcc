-- Opens the split $1 on the backlog $2 with the filter $3, as a mirror if $4. It has a ttl of $5 milliseconds, and then
-- $6 to drain. Its owner is $7, a client if $8. Nothing happens if $9 splits exist, or that client has $10.
INSERT INTO forebay.splits (id, queue, filter, mirror_filter, lease_millis, drain_millis, lease_until, owner, is_of_client)
SELECT $1, $2, CASE WHEN $4 THEN '{"when": "false"}' ELSE $3 END, CASE WHEN $4 THEN $3 END, $5, $6,
       now() + $5::bigint * interval '1 millisecond', $7, $8
FROM forebay.splits
HAVING count(*) < $9::integer AND count(*) FILTER (WHERE $8 AND is_of_client AND owner = $7) < $10::integer
RETURNING *, now()
