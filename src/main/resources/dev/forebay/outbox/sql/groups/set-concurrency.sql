-- Lets the group $2 of the backlog $1 have $3 unfinished jobs. With null, the configured concurrency applies.
INSERT INTO forebay.groups (queue, group_id, concurrency) VALUES ($1, $2, $3)
ON CONFLICT (queue, group_id) DO UPDATE SET concurrency = excluded.concurrency
