-- Stores the gaps ($1 to $6) to be kept for $7 ms. One without a count is this gateway's sign of life, and is $8 ms behind.
-- A silent gateway may only be cut off and go on taking events, so it is long before it is taken to have stopped.
WITH silent AS (
    UPDATE forebay.history_gaps SET until = now()
    WHERE until IS NULL AND heard_at < now() - interval '15 minutes' AND id <> ALL ($1::uuid[])
)
INSERT INTO forebay.history_gaps (id, source, reason, since, until, count, heard_at, expires_at)
SELECT id, source, reason, to_timestamp(since / 1000::float8), to_timestamp(until / 1000::float8), count,
       now() - $8::bigint * interval '1 millisecond', now() + $7::bigint * interval '1 millisecond'
FROM unnest($1, $2::text[], $3::text[], $4::bigint[], $5::bigint[], $6::bigint[]) given (id, source, reason, since, until, count)
ON CONFLICT (id) DO UPDATE
SET since = excluded.since, until = excluded.until, count = excluded.count, heard_at = excluded.heard_at, expires_at = excluded.expires_at
