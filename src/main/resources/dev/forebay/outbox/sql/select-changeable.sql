-- Of the rows in the states $13 that match $1 to $11 as in list-rows.sql, gives the first $12 that are in the states $14
-- and certainly not in Redis. It also counts the others that lie among them, or up to the end if this is the last page.
WITH matching AS NOT MATERIALIZED (
    SELECT queue, seq,
           state = ANY ($14::text[]) AND token IS NULL
               AND (queue, seq) NOT IN (SELECT queue, unnest(batch_rows) FROM forebay.drains) AS changeable
    FROM forebay.outbox
    WHERE ($1::text IS NULL OR queue = $1) AND ($2::text IS NULL OR state = $2) AND ($3::text IS NULL OR job_id = $3)
      AND ($4::text IS NULL OR name = $4) AND ($5::text IS NULL OR reason = $5)
      AND ($6::timestamptz IS NULL OR arrived_at < $6) AND ($7::timestamptz IS NULL OR stored_at <= $7)
      AND ($8::text IS NULL OR tenant = $8) AND ($9::text IS NULL OR group_id = $9)
      AND (queue, seq) > ($10::text, $11::bigint) AND ($1 IS DISTINCT FROM $10 OR seq > $11)
      AND state = ANY ($13::text[])
), page AS (
    SELECT queue, seq FROM matching WHERE changeable ORDER BY queue, seq LIMIT $12::integer
), last AS (
    SELECT queue, seq FROM page ORDER BY queue, seq OFFSET $12 - 1
)
SELECT ARRAY(SELECT queue FROM page ORDER BY queue, seq) AS queues, ARRAY(SELECT seq FROM page ORDER BY queue, seq) AS seqs,
       CASE WHEN EXISTS (SELECT FROM last)
           THEN (SELECT count(*) FROM matching
                 WHERE NOT changeable AND (queue, seq) < ((SELECT queue FROM last), (SELECT seq FROM last))
                   AND ($1 IS NULL OR seq < (SELECT seq FROM last)))
           ELSE (SELECT count(*) FROM matching WHERE NOT changeable)
       END AS skipped
