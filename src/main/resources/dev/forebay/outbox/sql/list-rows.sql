-- Gives the first $9 rows after the row $8 of the backlog $7 that match a filter: the backlog $1, the state $2, the id
-- $3, the name $4, the reason $5 and an arrival before $6. A null matches any row.
SELECT queue, seq, state, reason, job_id, name, octet_length(data) AS bytes, arrived_at,
       token IS NOT NULL OR EXISTS (SELECT FROM forebay.drains WHERE queue = outbox.queue AND seq = ANY (batch_rows)) AS in_doubt
FROM forebay.outbox
WHERE ($1::text IS NULL OR queue = $1) AND ($2::text IS NULL OR state = $2) AND ($3::text IS NULL OR job_id = $3)
  AND ($4::text IS NULL OR name = $4) AND ($5::text IS NULL OR reason = $5)
  AND ($6::timestamptz IS NULL OR arrived_at < $6)
  -- The second condition follows from the first, and lets a scan of one queue start at the cursor.
  AND (queue, seq) > ($7::text, $8::bigint) AND ($1 IS DISTINCT FROM $7 OR seq > $8)
ORDER BY queue, seq LIMIT $9::integer
