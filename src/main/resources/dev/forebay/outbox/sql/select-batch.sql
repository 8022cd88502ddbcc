-- Gives the pending rows $2 of the backlog $1 in that order, as far as they start within $4 bytes, and their data if
-- $3.
-- Without $2 it gives the first $7 in the order of release, leaving out the rows $9. They are up to the row $5, due by
-- $6, and among the first $8.
SELECT seq, job_id, name, CASE WHEN $3 THEN data ELSE '' END AS data, opts, arrived_at, event_at, token, token_index, dedup_key,
       dedup_until, forced,
       CASE WHEN split IS NOT NULL THEN (SELECT id FROM forebay.splits WHERE id = split AND NOT is_returning) END AS split,
       coalesce(turn, seq) AS turn, skew
FROM (
    SELECT found.*, place, sum(octet_length(data)) OVER (ORDER BY place) - octet_length(data) AS bytes_before
    FROM unnest(coalesce($2::bigint[], ARRAY(
             -- The subquery keeps the planner from running the function as well, to estimate its rows.
             SELECT seq FROM unnest((SELECT forebay.first_rows($1, $5, $6, $7 + cardinality($9::bigint[]), $8 + cardinality($9)))) seq
             WHERE seq <> ALL ($9) LIMIT $7::integer))) WITH ORDINALITY wanted (seq, place),
         LATERAL (SELECT * FROM forebay.outbox WHERE queue = $1 AND seq = wanted.seq OFFSET 0) found
    WHERE state = 'pending'
) measured
WHERE bytes_before < $4::bigint
ORDER BY place
