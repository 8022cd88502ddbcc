-- Lifts the open batch $2 of the backlog $1 above the number $3, which Redis has. While a batch is open no later one
-- exists, so a higher number in Redis means that the outbox was restored.
UPDATE forebay.drains SET revision = revision + 1, batch_number = $3::bigint + 1
WHERE queue = $1 AND batch_number = $2 AND batch_rows IS NOT NULL
