-- Opens the split $1 on the backlog $2 with the filter $3, unless $6 splits exist. It has a ttl of $4 milliseconds, and
-- then $5 to drain.
INSERT INTO forebay.splits (id, queue, filter, lease_millis, drain_millis, lease_until)
SELECT $1, $2, $3, $4, $5, now() + $4::bigint * interval '1 millisecond'
WHERE (SELECT count(*) FROM forebay.splits) < $6::integer
RETURNING *, now()
