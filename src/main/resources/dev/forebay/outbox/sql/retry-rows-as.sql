-- As retry-rows.sql, for rows whose routes have now made their jobs. The arrays from $5 on have one element for each of
-- the rows $2. A row without an error is a job already.
WITH fence AS (
    INSERT INTO forebay.drains AS drain (queue, revision) VALUES ($1, 1)
    ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
    RETURNING coalesce(batch_rows, '{}') AS batch_rows
)
UPDATE forebay.outbox SET (state, reason, release_at) = (
        SELECT CASE WHEN waits THEN 'scheduled' ELSE 'pending' END, CASE WHEN waits THEN 'scheduled' ELSE 'backlog' END, due
        FROM to_timestamp(made.release / 1000::float8) due,
             LATERAL (SELECT due > greatest(arrived_at + coalesce(skew, 0) * interval '1 millisecond', now()) AS waits) delay),
    job_id = made.job_id, name = made.name, data = made.data, opts = made.opts, priority = made.priority,
    group_id = made.group_id, group_priority = made.group_priority, turn = NULL, error = NULL, forced = $4, stored_at = now()
FROM unnest($2::bigint[], $5::text[], $6::text[], $7::bytea[], $8::text[], $9::integer[], $10::text[], $11::integer[], $12::bigint[])
         made (seq, job_id, name, data, opts, priority, group_id, group_priority, release)
WHERE outbox.seq = made.seq AND state = ANY ((SELECT $3::text[])::text[]) AND error IS NOT NULL
  AND outbox.ctid = ANY ((SELECT forebay.addresses($1, ARRAY(SELECT unnest($2) EXCEPT SELECT unnest(batch_rows))) FROM fence)::tid[])
