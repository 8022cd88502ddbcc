-- Deletes those of the rows $2 of the backlog $1 that are in the states $3, unless they may be in Redis or on their
-- way.
-- Locking the backlog's row in drains orders this against every batch.
WITH fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) VALUES ($1, 1)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
    RETURNING coalesce(batch_rows, '{}') AS batch_rows
)
DELETE FROM forebay.outbox
WHERE state = ANY ((SELECT $3::text[])::text[]) AND token IS NULL AND seq = ANY ($2::bigint[])
  AND ctid = ANY ((SELECT forebay.addresses($1, ARRAY(SELECT unnest($2) EXCEPT SELECT unnest(batch_rows))) FROM fence)::tid[])
