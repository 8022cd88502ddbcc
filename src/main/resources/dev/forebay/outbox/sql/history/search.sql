-- Scans up to $12 events between the refs ($7, $8) and ($9, $10), oldest first if $11, and gives the first $13 that match:
-- the source $1, the tenant $2, the id $3, the type $4, the outcome $5, and a body with any of the texts $6. A null
-- matches any event. If the scan ends early, its last event comes too, as the place to go on from.
WITH numbered AS (
    SELECT *, row_number() OVER () AS turn
    FROM forebay.scan_history($1::text, $2::text, $3::text, $5::text, $7::uuid, $8::integer, $9::uuid, $10::integer, $11::boolean,
                              $12::integer)
), costed AS (
    -- A search by text decompresses whole chunks of 256 KB or more, and stops at about a thousand of those.
    SELECT *, CASE WHEN $6::bytea[] IS NOT NULL AND turn = min(turn) OVER (PARTITION BY chunk) THEN greatest(size, 1 << 18) ELSE 0 END AS cost
    FROM numbered
), scanned AS MATERIALIZED (
    SELECT *, turn = $12 OR spent >= 1 << 28 AS is_last
    FROM (SELECT *, sum(cost) OVER (ORDER BY turn) AS spent FROM costed) summed
    WHERE spent - cost < 1 << 28 AND (spent < 1 << 28 OR cost > 0)
), matching AS (
    SELECT * FROM scanned WHERE $4::text IS NULL OR type = $4
), with_text AS MATERIALIZED (
    SELECT id, content.place
    FROM (SELECT drop_at, chunk, array_agg(place) AS places FROM matching WHERE $6 IS NOT NULL GROUP BY drop_at, chunk) wanted,
         LATERAL (SELECT id, bodies FROM forebay.history_chunks WHERE drop_at = wanted.drop_at AND id = wanted.chunk OFFSET 0) chunk,
         unnest(bodies) WITH ORDINALITY content (body, place)
    WHERE EXISTS (SELECT FROM unnest($6) spelling WHERE content.place = ANY (places) AND position(spelling IN body) > 0)
)
(SELECT *, true AS matches FROM matching WHERE $6 IS NULL OR (chunk, place::bigint) IN (SELECT * FROM with_text) ORDER BY turn LIMIT $13::integer)
UNION ALL
SELECT *, false FROM scanned WHERE is_last
ORDER BY turn
