-- Stores what Redis has said of the groups $2 of the backlog $1. Redis can be asked again, so this need not wait for the disk.
SELECT forebay.save_slots($1, $2, $3, $4, $5), set_config('synchronous_commit', 'off', true)
