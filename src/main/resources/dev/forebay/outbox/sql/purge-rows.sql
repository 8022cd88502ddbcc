-- Deletes up to $4 rows of the backlog $1 that have been kept in the state $2 for $3 milliseconds. The row lock spares
-- one that is being retried.
DELETE FROM forebay.outbox
WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM forebay.outbox
    WHERE queue = $1 AND state = $2 AND state IN ('parked', 'expired') AND stored_at < now() - $3::bigint * interval '1 millisecond'
    ORDER BY stored_at LIMIT $4::integer FOR UPDATE SKIP LOCKED))
