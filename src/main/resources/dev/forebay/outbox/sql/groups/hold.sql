-- Holds the group $2 of the backlog $1 for $3 milliseconds. That never shortens an earlier hold, but 0 ends it.
INSERT INTO forebay.groups AS given (queue, group_id, held_until) VALUES ($1, $2, now() + $3::bigint * interval '1 millisecond')
ON CONFLICT (queue, group_id) DO UPDATE
SET held_until = CASE WHEN $3 = 0 THEN 'epoch' ELSE greatest(given.held_until, excluded.held_until) END
