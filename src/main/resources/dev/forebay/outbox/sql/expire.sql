-- Expires those of the first rows of the backlog $1 whose event was before $2 on Redis's clock. A row without a skew
-- gets $3. It spares rows in doubt or in the open batch, since they may be in Redis.
WITH stale AS (
    SELECT seq, address FROM (
        SELECT seq, ctid AS address, event_at, skew, token, forced FROM forebay.outbox
        WHERE queue = $1 AND state = 'pending' AND seq >= (SELECT first_seq FROM forebay.bounds($1))
        ORDER BY seq LIMIT (SELECT 5000)
    ) oldest
    WHERE event_at + coalesce(skew, $3::bigint) * interval '1 millisecond' < $2 AND token IS NULL AND NOT forced
), fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) SELECT $1, 1 WHERE EXISTS (SELECT FROM stale)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
    RETURNING coalesce(batch_rows, '{}') AS batch_rows
)
UPDATE forebay.outbox SET state = 'expired', stored_at = now()
WHERE state IS NOT DISTINCT FROM 'pending' AND NOT forced
  AND ctid = ANY (ARRAY(SELECT address FROM stale, fence WHERE seq <> ALL (fence.batch_rows)))
