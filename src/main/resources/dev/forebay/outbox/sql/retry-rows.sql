-- Lets those of the rows $2 of the backlog $1 that are in the states $3 be replayed again. With $4, maxAge spares them.
-- Locking the backlog's row in drains orders this against every batch.
WITH fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) VALUES ($1, 1)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
    RETURNING coalesce(batch_rows, '{}') AS batch_rows
)
UPDATE forebay.outbox SET (state, reason) = (
        SELECT CASE WHEN waits THEN 'scheduled' ELSE 'pending' END, CASE WHEN waits THEN 'scheduled' ELSE 'backlog' END
        FROM (SELECT release_at > greatest(arrived_at + coalesce(skew, 0) * interval '1 millisecond', now()) AS waits) delay),
    error = NULL, forced = $4, stored_at = now()
WHERE state = ANY ((SELECT $3::text[])::text[]) AND seq = ANY ($2::bigint[])
  AND ctid = ANY ((SELECT forebay.addresses($1, ARRAY(SELECT unnest($2) EXCEPT SELECT unnest(batch_rows))) FROM fence)::tid[])
