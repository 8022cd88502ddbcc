-- Adds the records $2 of the requests $1. One that says how its change has ended is never replaced.
INSERT INTO forebay.audit (ref, size, record)
SELECT ref, octet_length(record), record::jsonb FROM unnest($1::uuid[], $2::text[]) AS given (ref, record)
ON CONFLICT (ref) DO UPDATE SET size = excluded.size, record = excluded.record
WHERE audit.record ->> 'outcome' = 'unfinished'
