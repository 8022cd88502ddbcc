-- If the refusals take over $1 bytes, deletes the oldest of the source that has the most, and up to a quarter of those.
WITH sizes AS (
    SELECT refused_at, sum(size) AS size FROM forebay.history_chunks WHERE refused_at IS NOT NULL GROUP BY refused_at
), largest AS (
    SELECT refused_at, least(size / 4, (SELECT sum(size) FROM sizes) - $1::bigint) AS excess FROM sizes ORDER BY size DESC LIMIT 1
), oldest AS (
    SELECT id FROM largest, LATERAL (
        SELECT id, sum(size) OVER (ORDER BY first_request ROWS UNBOUNDED PRECEDING) - size AS before
        FROM forebay.history_chunks WHERE refused_at = largest.refused_at AND excess > 0 ORDER BY first_request LIMIT 500
    ) chunks WHERE before < excess
), chunks AS (
    DELETE FROM forebay.history_chunks WHERE id = ANY (ARRAY(SELECT id FROM oldest)) AND refused_at IS NOT NULL
    RETURNING drop_at, id, refused_at, first_request, last_request
), events AS (
    DELETE FROM forebay.history_events event USING chunks
    WHERE event.drop_at = chunks.drop_at AND request BETWEEN first_request AND last_request AND chunk = chunks.id
      AND outcome <> 'accepted' AND outcome IN ('refused', 'failed')
    RETURNING 1
)
SELECT refused_at, min(first_request::text) AS first, max(last_request::text) AS last, (SELECT count(*) FROM events) AS events
FROM chunks GROUP BY refused_at
