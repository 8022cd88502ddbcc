-- Ends the split $1. With $2, its jobs return at once.
UPDATE forebay.splits SET lease_until = least(lease_until, now()), is_ended = true, is_returning = is_returning OR $2
WHERE id = $1
RETURNING *, now()
