DELETE FROM forebay.history_erasures WHERE (queue, job_id, arrived_at) IN (SELECT * FROM unnest($1::text[], $2::text[], $3::bigint[]))
