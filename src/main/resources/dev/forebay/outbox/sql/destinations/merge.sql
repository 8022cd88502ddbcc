-- Moves up to $3 rows of the backlog $2 to the backlog $1, of the same destination, and its pause with them. The rows
-- of its open batch stay until that is settled. Locking its row in drains orders this against every batch.
WITH fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) VALUES ($2, 1)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1, paused_after = NULL
    RETURNING coalesce(batch_rows, '{}') AS batch_rows
), paused AS (
    INSERT INTO forebay.drains AS drain (queue, revision, paused_after)
    SELECT $1, 1, 0 FROM forebay.drains WHERE queue = $2 AND paused_after IS NOT NULL
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1, paused_after = 0
)
UPDATE forebay.outbox SET queue = $1, dedup_key = forebay.mark_in($1, reason, dedup_key)
WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM forebay.outbox WHERE queue = $2 AND seq <> ALL ((SELECT batch_rows FROM fence)::bigint[])
    ORDER BY seq LIMIT (SELECT $3::integer)))
