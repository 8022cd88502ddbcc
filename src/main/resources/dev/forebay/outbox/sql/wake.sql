-- Makes pending the first scheduled rows of the backlog $1 that are due by $2, behind those that wait already.
UPDATE forebay.outbox SET state = 'pending', seq = DEFAULT, stored_at = now()
WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM forebay.outbox
    WHERE queue = $1 AND state = 'scheduled' AND release_at BETWEEN (SELECT first_due FROM forebay.bounds($1)) AND $2
    ORDER BY release_at LIMIT (SELECT 1000) FOR UPDATE SKIP LOCKED))
