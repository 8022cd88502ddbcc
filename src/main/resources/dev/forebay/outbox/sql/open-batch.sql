-- Takes the lock of the backlog $1 for the owner $2, and commits a batch of the rows $5 that Redis will record under
-- $4. It does nothing if the backlog has changed since the revision $3 or, without a revision, is locked by another.
-- A pause lets through only a flush's rows, and with $7 a batch that only settles rows in doubt.
-- With $6 a lapsed lock is not enough, since another gateway may have used up the limits that the rows were chosen by.
-- Numbers follow the clock, so they keep rising when the outbox is restored or replaced and Redis is not.
INSERT INTO forebay.drains AS drain (queue, revision, owner, lease_until, batch_number, batch_record, batch_rows)
VALUES ($1, 1, $2, clock_timestamp() + interval '2 seconds', extract(epoch FROM clock_timestamp()) * 1000000, $4, $5)
ON CONFLICT (queue) DO UPDATE
SET revision = drain.revision + 1, owner = excluded.owner, lease_until = excluded.lease_until,
    batch_number = greatest(drain.batch_number + 1, excluded.batch_number),
    batch_record = excluded.batch_record, batch_rows = excluded.batch_rows
WHERE drain.batch_rows IS NULL
  AND (drain.paused_after IS NULL OR $7 OR drain.paused_after >= ALL (excluded.batch_rows))
  AND coalesce(drain.revision = $3, drain.owner = $2 OR (drain.lease_until < clock_timestamp() AND NOT $6), false)
RETURNING batch_number
