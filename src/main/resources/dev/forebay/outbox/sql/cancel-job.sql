-- Deletes all rows of a job: those in the backlog $1 with the id $2 that arrived at the times $3. It deletes none if
-- any may be on its way to Redis, or, unless $4, if an earlier job in Redis may share the id.
-- Locking the backlog's row in drains orders this against every batch.
WITH found AS (
    SELECT seq, token, dedup_key IS NOT NULL OR opts::json ->> 'jobId' IS NOT NULL AS may_repeat
    FROM forebay.outbox WHERE job_id = $2 AND queue IS NOT DISTINCT FROM $1 AND arrived_at = ANY ($3::timestamptz[])
), fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) SELECT $1, 1 WHERE EXISTS (SELECT FROM found)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
    RETURNING coalesce(batch_rows, '{}') AS batch_rows
), blocked AS (
    SELECT FROM found, fence WHERE token IS NOT NULL OR seq = ANY (batch_rows) OR (may_repeat AND NOT $4)
), deleted AS (
    DELETE FROM forebay.outbox
    WHERE job_id = $2 AND seq = ANY (ARRAY(SELECT seq FROM found, fence)) AND NOT EXISTS (SELECT FROM blocked)
    RETURNING seq
)
-- A row that was replayed or woken meanwhile has been missed, and rows that have all gone may be in another backlog.
-- Either way the caller must read them again.
SELECT count(*) = 0 OR count(*) < (SELECT count(*) FROM found) AS is_blocked,
       EXISTS (SELECT FROM found WHERE may_repeat) AS may_repeat
FROM deleted
