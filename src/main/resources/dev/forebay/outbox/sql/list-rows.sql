-- Gives the first $12 rows after the row $11 of the backlog $10 that match a filter: the backlog $1, the state $2, the id
-- $3, the name $4, the reason $5, an arrival before $6, being in their state since $7 or longer, the tenant $8
-- and the group $9. A null matches any row.
SELECT queue, seq, state, reason, job_id, name, tenant, group_id, octet_length(data) AS bytes, arrived_at,
       token IS NOT NULL OR EXISTS (SELECT FROM forebay.drains WHERE queue = outbox.queue AND seq = ANY (batch_rows)) AS in_doubt
FROM forebay.outbox
WHERE ($1::text IS NULL OR queue = $1) AND ($2::text IS NULL OR state = $2) AND ($3::text IS NULL OR job_id = $3)
  AND ($4::text IS NULL OR name = $4) AND ($5::text IS NULL OR reason = $5)
  AND ($6::timestamptz IS NULL OR arrived_at < $6) AND ($7::timestamptz IS NULL OR stored_at <= $7)
  AND ($8::text IS NULL OR tenant = $8) AND ($9::text IS NULL OR group_id = $9)
  -- The second condition follows from the first, and lets a scan of one queue start at the cursor.
  AND (queue, seq) > ($10::text, $11::bigint) AND ($1 IS DISTINCT FROM $10 OR seq > $11)
ORDER BY queue, seq LIMIT $12::integer
