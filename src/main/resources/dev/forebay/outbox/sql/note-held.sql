-- Records that only policy keeps the rows of the backlog $1 waiting, and takes or renews its lock for the owner $2.
INSERT INTO forebay.drains AS drain (queue, owner, lease_until, held_at)
VALUES ($1, $2, clock_timestamp() + interval '2 seconds', clock_timestamp())
ON CONFLICT (queue) DO UPDATE SET owner = excluded.owner, lease_until = excluded.lease_until, held_at = excluded.held_at
WHERE drain.owner = $2 OR drain.lease_until < clock_timestamp()
