-- Changes the rows in the backlog $1 with the id $2 that arrived at the times $3. It gives them the priority $4, ahead
-- of their new equals if $5. Without $4 it ends their delay at $6. It changes none if any may be on its way to Redis.
-- Locking the backlog's row in drains orders this against every batch.
WITH found AS (
    SELECT seq, token, release_at > $6 AND (opts::json ->> 'delay')::numeric > 0 AS is_delayed,
           dedup_key IS NOT NULL OR opts::json ->> 'jobId' IS NOT NULL AS may_repeat
    FROM forebay.outbox WHERE job_id = $2 AND queue IS NOT DISTINCT FROM $1 AND arrived_at = ANY ($3::timestamptz[])
), fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) SELECT $1, 1 WHERE EXISTS (SELECT FROM found)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
    RETURNING coalesce(batch_rows, '{}') AS batch_rows
), blocked AS (
    SELECT FROM found, fence WHERE token IS NOT NULL OR seq = ANY (batch_rows)
), changed AS (
    UPDATE forebay.outbox
    SET priority = coalesce($4::integer, priority),
        turn = CASE WHEN $4 IS NULL THEN turn WHEN $5 THEN -extract(epoch FROM clock_timestamp()) * 1000000
                    ELSE (SELECT max(seq) + 1 FROM forebay.outbox WHERE queue = $1) END,
        release_at = CASE WHEN $4 IS NULL THEN least(release_at, $6) ELSE release_at END,
        opts = CASE WHEN $4 IS NULL THEN opts::jsonb - 'delay' ELSE jsonb_set(opts::jsonb, '{priority}', to_jsonb($4)) END
    WHERE job_id = $2 AND seq = ANY (ARRAY(SELECT seq FROM found, fence)) AND NOT EXISTS (SELECT FROM blocked)
    RETURNING seq
)
-- It is blocked as cancel-job.sql is.
SELECT count(*) = 0 OR count(*) < (SELECT count(*) FROM found) AS is_blocked,
       EXISTS (SELECT FROM found WHERE may_repeat) AS may_repeat, EXISTS (SELECT FROM found WHERE is_delayed) AS was_delayed
FROM changed
