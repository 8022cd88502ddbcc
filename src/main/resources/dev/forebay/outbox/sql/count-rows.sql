-- Counts the rows that match $1 to $9 as in list-rows.sql, and says when the last of them entered its state.
SELECT count(*) AS rows, max(stored_at) AS latest FROM forebay.outbox
WHERE ($1::text IS NULL OR queue = $1) AND ($2::text IS NULL OR state = $2) AND ($3::text IS NULL OR job_id = $3)
  AND ($4::text IS NULL OR name = $4) AND ($5::text IS NULL OR reason = $5)
  AND ($6::timestamptz IS NULL OR arrived_at < $6) AND ($7::timestamptz IS NULL OR stored_at <= $7)
  AND ($8::text IS NULL OR tenant = $8) AND ($9::text IS NULL OR group_id = $9)
