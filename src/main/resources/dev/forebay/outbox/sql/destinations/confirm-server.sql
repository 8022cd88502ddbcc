-- Records that the Redis at the address $1 has been found to have the ids $2.
INSERT INTO forebay.servers VALUES ($1, $2::text[], true) ON CONFLICT (address) DO UPDATE SET ids = excluded.ids, is_confirmed = true
