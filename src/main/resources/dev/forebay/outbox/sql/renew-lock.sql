-- Extends the lock on the backlog $1, if the owner $2 still has it.
UPDATE forebay.drains SET lease_until = clock_timestamp() + interval '2 seconds' WHERE queue = $1 AND owner = $2
