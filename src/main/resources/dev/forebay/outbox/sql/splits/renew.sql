-- Starts the ttl of the split $1 again. Only with $2 does it undo an end that someone asked for.
UPDATE forebay.splits SET lease_until = now() + lease_millis * interval '1 millisecond', is_ended = false
WHERE id = $1 AND NOT is_returning AND ($2 OR NOT is_ended)
RETURNING *, now()
