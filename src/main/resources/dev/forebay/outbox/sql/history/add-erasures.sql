INSERT INTO forebay.history_erasures (queue, job_id, arrived_at, timestamp)
SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bigint[]) ON CONFLICT DO NOTHING
