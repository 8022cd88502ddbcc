-- Gives the errors $3 to those of the rows $2 of the backlog $1 that still have one.
-- Locking the backlog's row in drains orders this against every retry.
WITH fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) VALUES ($1, 1)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision
    RETURNING queue
)
UPDATE forebay.outbox SET error = given.error
FROM unnest($2::bigint[], $3::text[]) given (seq, error)
WHERE outbox.seq = given.seq AND outbox.error IS NOT NULL
  AND outbox.ctid = ANY ((SELECT forebay.addresses(queue, $2) FROM fence)::tid[])
