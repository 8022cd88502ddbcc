-- Of the rows in the backlog $1 with the id $2 that arrived at the times $3, gives the one that is replayed first.
SELECT state, reason, name, data, opts, arrived_at, split FROM forebay.outbox
WHERE job_id = $2 AND queue IS NOT DISTINCT FROM $1 AND arrived_at = ANY ($3::timestamptz[])
ORDER BY state IN ('parked', 'expired'), seq LIMIT 1
