-- Stores chunks and their events. The first eight arrays have one element per chunk, and the others one per event. The
-- events $7 to $8 are the chunk's. Sent again, it stores nothing twice.
WITH stored AS (
    INSERT INTO forebay.history_chunks (drop_at, id, first_request, last_request, size, refused_at, heads, bodies)
    SELECT drop_at, id, first_request, last_request, size, refused_at, ($9::bytea[])[first:last], ($10::bytea[])[first:last]
    FROM unnest($1::bigint[], $2::uuid[], $3::uuid[], $4::uuid[], $5::integer[], $6::text[], $7::integer[], $8::integer[])
        given (drop_at, id, first_request, last_request, size, refused_at, first, last)
    ON CONFLICT DO NOTHING
    RETURNING id
)
INSERT INTO forebay.history_events (drop_at, expires_at, request, chunk, part, place, bytes, size, is_topic, source, id, type,
                                    outcome, refusal, jobs, tenant)
SELECT $1[number], to_timestamp(expiry / 1000::float8), request, $2[number], part, place, bytes, size, is_topic, source, id, type,
       outcome, refusal, jobs, tenant
FROM (SELECT unnest($11::integer[]), unnest($12::bigint[]), unnest($13::uuid[]), unnest($14::integer[]), unnest($15::integer[]),
             unnest($16::integer[]), unnest($17::integer[]), unnest($18::boolean[]), unnest($19::text[]), unnest($20::text[]),
             unnest($21::text[]), unnest($22::text[]), unnest($23::text[]), unnest($24::text[]), unnest($25::text[]))
    given (number, expiry, request, part, place, bytes, size, is_topic, source, id, type, outcome, refusal, jobs, tenant)
WHERE $2[number] = ANY (ARRAY(SELECT id FROM stored))
