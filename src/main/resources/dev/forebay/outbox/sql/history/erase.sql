-- Deletes the events ($1, $2, $3), and empties their places in their chunks. It gives their jobs as they last were.
WITH deleted AS (
    DELETE FROM forebay.history_events event USING unnest($1::bigint[], $2::uuid[], $3::integer[]) given (drop_at, request, part)
    WHERE (event.drop_at, event.request, event.part) = (given.drop_at, given.request, given.part) AND event.drop_at = ANY ($1)
    RETURNING event.drop_at, event.request, event.part, chunk, place, size, jobs
), emptied AS (
    UPDATE forebay.history_chunks kept
    SET size = kept.size - gone.size, (heads, bodies) = (
        SELECT array_agg(CASE WHEN place <> ALL (places) THEN head END ORDER BY place),
               array_agg(CASE WHEN place <> ALL (places) THEN body END ORDER BY place)
        FROM unnest(heads, bodies) WITH ORDINALITY content (head, body, place))
    FROM (SELECT drop_at, chunk, array_agg(place) AS places, sum(size) AS size FROM deleted GROUP BY drop_at, chunk) gone
    WHERE (kept.drop_at, kept.id) = (gone.drop_at, gone.chunk) AND kept.drop_at = ANY ($1)
)
SELECT request, part, jobs FROM deleted
