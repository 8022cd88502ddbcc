-- Lets the jobs of the split $1 return, if its ttl and its time to drain are both over.
UPDATE forebay.splits SET is_returning = true
WHERE id = $1 AND lease_until + drain_millis * interval '1 millisecond' <= now()
