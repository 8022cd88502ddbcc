-- Gives the ids of the Redis at the address $1. One that nobody has reached yet gets the id $2.
INSERT INTO forebay.servers AS server (address, ids) VALUES ($1, ARRAY[$2::text])
ON CONFLICT (address) DO UPDATE SET ids = server.ids
RETURNING ids, is_confirmed
