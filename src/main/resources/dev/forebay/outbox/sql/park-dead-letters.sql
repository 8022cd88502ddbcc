-- Parks dead letters in the backlog $1. The arrays have one element per letter, and are named below.
-- It also writes as probe.sql does, so that it waits for a synchronous standby even if an earlier try has parked them
-- all. A probe in a second statement could reach another server, after a failover that has lost the rows.
WITH written AS (
    INSERT INTO forebay.drains AS drain (queue) VALUES ('') ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
)
INSERT INTO forebay.outbox (queue, state, reason, job_id, name, data, opts, priority, release_at, arrived_at, event_at,
                            dedup_key, dedup_until, error)
SELECT $1, 'parked', 'dead_letter', job_id, name, data, opts, priority, arrived_at, arrived_at, arrived_at, dedup_key, now(), error
FROM unnest($2::text[], $3::text[], $4::bytea[], $5::text[], $6::integer[], $7::bigint[], $8::text[], $9::text[])
         letters (job_id, name, data, opts, priority, arrival, dedup_key, error),
     to_timestamp(arrival / 1000::float8) arrived_at
ON CONFLICT (queue, dedup_key) WHERE reason = 'dead_letter' DO NOTHING
