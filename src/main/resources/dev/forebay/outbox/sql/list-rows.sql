-- Gives the first $10 rows after the row $9 of the backlog $8 that match a filter: the backlog $1, the state $2, the id
-- $3, the name $4, the reason $5, an arrival before $6, and being in their state since $7 or longer. A null matches any
-- row.
SELECT queue, seq, state, reason, job_id, name, octet_length(data) AS bytes, arrived_at,
       token IS NOT NULL OR EXISTS (SELECT FROM forebay.drains WHERE queue = outbox.queue AND seq = ANY (batch_rows)) AS in_doubt
FROM forebay.outbox
WHERE ($1::text IS NULL OR queue = $1) AND ($2::text IS NULL OR state = $2) AND ($3::text IS NULL OR job_id = $3)
  AND ($4::text IS NULL OR name = $4) AND ($5::text IS NULL OR reason = $5)
  AND ($6::timestamptz IS NULL OR arrived_at < $6) AND ($7::timestamptz IS NULL OR stored_at <= $7)
  -- The second condition follows from the first, and lets a scan of one queue start at the cursor.
  AND (queue, seq) > ($8::text, $9::bigint) AND ($1 IS DISTINCT FROM $8 OR seq > $9)
ORDER BY queue, seq LIMIT $10::integer
