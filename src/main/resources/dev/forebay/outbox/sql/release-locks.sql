-- Gives up the lock that the owner $1 has on the backlog $2, or with a null $2 all its locks.
UPDATE forebay.drains SET lease_until = '-infinity'
WHERE owner = $1 AND lease_until > clock_timestamp() AND queue = coalesce($2, queue)
