-- Stores the copies $1 to $2 of the recorded rows. Copy n has the id md5(n), and arrived at the epoch millisecond
-- $3 + n * $4. It is kept for $5 seconds, in partitions of $6 seconds. No chunk is copied, as a lookup reads none.
WITH recorded AS (
    SELECT *, row_number() OVER () - 1 AS turn FROM public.recorded
), copies AS (
    SELECT n, ($3::bigint + n * $4::float8)::bigint AS arrived_at FROM generate_series($1::integer, $2::integer) n
)
INSERT INTO forebay.history_events (drop_at, expires_at, request, id, chunk, part, place, bytes, size, is_topic, source,
                                    tenant, type, outcome, refusal, jobs)
SELECT ((arrived_at / 1000 + $5::bigint) / $6::bigint + 1) * $6, to_timestamp(arrived_at / 1000::float8 + $5),
       (lpad(to_hex(arrived_at), 12, '0') || right(replace(request::text, '-', ''), 20))::uuid, md5(n::text)::uuid::text,
       chunk, part, place, bytes, size, is_topic, source, tenant, type, outcome, refusal, jobs
FROM copies JOIN recorded ON turn = n % (SELECT count(*) FROM recorded)
