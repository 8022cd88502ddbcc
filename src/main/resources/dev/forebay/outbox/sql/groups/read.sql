-- Gives the limits in force for the group $2 of the backlog $1. $3 has the configured limits.
SELECT rate_max, rate_millis, held_until, concurrency, rate_left FROM forebay.group_limit($1, $2, $3::text::jsonb)
