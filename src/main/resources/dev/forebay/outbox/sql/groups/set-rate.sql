-- Lets the group $2 of the backlog $1 release $3 jobs in $4 milliseconds. With nulls, the configured limit applies.
INSERT INTO forebay.groups (queue, group_id, rate_max, rate_millis) VALUES ($1, $2, $3, $4)
ON CONFLICT (queue, group_id) DO UPDATE SET rate_max = excluded.rate_max, rate_millis = excluded.rate_millis
