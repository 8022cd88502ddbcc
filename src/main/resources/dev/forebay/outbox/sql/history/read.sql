-- Gives the content at the places $3 of the chunks $2 in the partitions $1. Each chunk is decompressed once.
SELECT id, place::integer, head, body
FROM (SELECT drop_at, chunk, array_agg(place) AS places
      FROM unnest($1::bigint[], $2::uuid[], $3::integer[]) given (drop_at, chunk, place) GROUP BY drop_at, chunk) wanted,
     LATERAL (SELECT id, heads, bodies FROM forebay.history_chunks WHERE drop_at = wanted.drop_at AND id = wanted.chunk OFFSET 0) chunk,
     unnest(heads, bodies) WITH ORDINALITY content (head, body, place)
WHERE place = ANY (places) AND head IS NOT NULL
