-- Deletes the events ($1, $2, $3), empties their places in their chunks, and notes the jobs ($4, $5, $6, $7) for later.
WITH deleted AS (
    DELETE FROM forebay.history_events event USING unnest($1::bigint[], $2::uuid[], $3::integer[]) given (drop_at, request, part)
    WHERE (event.drop_at, event.request, event.part) = (given.drop_at, given.request, given.part) AND event.drop_at = ANY ($1)
    RETURNING event.drop_at, chunk, place, size
), emptied AS (
    UPDATE forebay.history_chunks kept
    SET size = kept.size - gone.size, (heads, bodies) = (
        SELECT array_agg(CASE WHEN place <> ALL (places) THEN head END ORDER BY place),
               array_agg(CASE WHEN place <> ALL (places) THEN body END ORDER BY place)
        FROM unnest(heads, bodies) WITH ORDINALITY content (head, body, place))
    FROM (SELECT drop_at, chunk, array_agg(place) AS places, sum(size) AS size FROM deleted GROUP BY drop_at, chunk) gone
    WHERE (kept.drop_at, kept.id) = (gone.drop_at, gone.chunk) AND kept.drop_at = ANY ($1)
), noted AS (
    INSERT INTO forebay.history_erasures (queue, job_id, arrived_at, timestamp)
    SELECT * FROM unnest($4::text[], $5::text[], $6::bigint[], $7::bigint[]) ON CONFLICT DO NOTHING
)
SELECT count(*) AS erased FROM deleted
