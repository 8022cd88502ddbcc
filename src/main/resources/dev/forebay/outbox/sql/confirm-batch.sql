-- Finds a row if the batch $2 of the backlog $1 is open. It writes, so that its commit waits for a synchronous standby.
UPDATE forebay.drains SET batch_number = batch_number WHERE queue = $1 AND batch_number = $2 AND batch_rows IS NOT NULL
