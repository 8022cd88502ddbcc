-- Gives the $1 jobs that were tried longest ago.
UPDATE forebay.history_erasures SET tried_at = now()
WHERE (queue, job_id, arrived_at) IN (
    SELECT queue, job_id, arrived_at FROM forebay.history_erasures ORDER BY tried_at LIMIT $1::integer FOR UPDATE SKIP LOCKED)
RETURNING queue, job_id, arrived_at, timestamp
