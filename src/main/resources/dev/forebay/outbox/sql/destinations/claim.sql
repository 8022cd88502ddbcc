-- Makes sure that each destination in $1, a JSON array of {queue, servers, target, address}, has a backlog. Gives all
-- the backlogs of their queues.
SELECT * FROM forebay.claim_backlogs($1::text::jsonb)
