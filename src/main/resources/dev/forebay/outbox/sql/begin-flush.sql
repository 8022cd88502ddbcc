-- Finds the last pending row of the backlog $1. If the backlog is paused, the rows up to that one may now pass.
WITH last AS (
    SELECT coalesce(max(seq), 0) AS seq FROM forebay.outbox WHERE queue = $1 AND state = 'pending'
)
INSERT INTO forebay.drains AS drain (queue, revision) VALUES ($1, 1)
ON CONFLICT (queue) DO UPDATE
SET revision = drain.revision + 1,
    paused_after = CASE WHEN drain.paused_after IS NOT NULL THEN (SELECT seq FROM last) END
RETURNING (SELECT seq FROM last) AS last_seq, now() AS started_at, requeued, duplicates
