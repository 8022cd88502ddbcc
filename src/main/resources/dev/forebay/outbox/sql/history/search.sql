-- Scans up to $12 events between the refs ($7, $8) and ($9, $10), oldest first if $11, and gives the first $13 that match:
-- the source $1, the tenant $2, the id $3, the type $4, the outcome $5, and a body with any of the texts $6. A null
-- matches any event. If the scan ends early, its last event comes too, as the place to go on from.
WITH candidates AS NOT MATERIALIZED (
    SELECT * FROM forebay.history_events WHERE $3::text IS NULL
    UNION ALL
    -- The offset keeps this on the index of ids, whatever the statistics say.
    (SELECT * FROM forebay.history_events WHERE hashtextextended(id, 0) = hashtextextended($3, 0) AND id = $3 OFFSET 0)
), ordered AS (
    SELECT * FROM candidates
    WHERE ($1::text IS NULL OR source = $1) AND ($5::text IS NULL OR outcome = $5) AND expires_at > now()
      AND (request, part) > ($7::uuid, $8::integer) AND (request, part) < ($9::uuid, $10::integer)
    ORDER BY CASE WHEN $11::boolean THEN request END, CASE WHEN $11 THEN part END,
             CASE WHEN NOT $11 THEN request END DESC, CASE WHEN NOT $11 THEN part END DESC
    LIMIT $12::integer
), scanned AS MATERIALIZED (
    -- A search by text reads about 256 MB at most.
    SELECT *, turn = $12 OR ($6::bytea[] IS NOT NULL AND read >= 1 << 28) AS is_last
    FROM (SELECT *, row_number() OVER () AS turn, sum(size) OVER (ROWS UNBOUNDED PRECEDING) AS read FROM ordered) numbered
    WHERE $6 IS NULL OR read - size < 1 << 28
), matching AS (
    SELECT * FROM scanned WHERE ($2::text IS NULL OR tenant = $2) AND ($4::text IS NULL OR type = $4)
), with_text AS MATERIALIZED (
    SELECT id, content.place
    FROM (SELECT DISTINCT drop_at, chunk FROM matching WHERE $6 IS NOT NULL) wanted,
         LATERAL (SELECT id, bodies FROM forebay.history_chunks WHERE drop_at = wanted.drop_at AND id = wanted.chunk OFFSET 0) chunk,
         unnest(bodies) WITH ORDINALITY content (body, place)
    WHERE EXISTS (SELECT FROM unnest($6) spelling WHERE position(spelling IN body) > 0)
)
(SELECT *, true AS matches FROM matching WHERE $6 IS NULL OR (chunk, place::bigint) IN (SELECT * FROM with_text) ORDER BY turn LIMIT $13::integer)
UNION ALL
SELECT *, false FROM scanned WHERE is_last
ORDER BY turn
