-- Gives the first $5 rows after $4 in the backlog $1 that are in the state $2, and of the group $3 if there is one.
SELECT seq, job_id, name, priority, group_id, arrived_at, reason FROM forebay.outbox
WHERE queue = $1 AND state = $2 AND ($3::text IS NULL OR group_id = $3) AND seq > $4
ORDER BY seq LIMIT $5::integer
