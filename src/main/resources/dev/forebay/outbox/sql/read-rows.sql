-- Gives rows, and with $3 their data and whole errors. The arrays $1 and $2 have the backlog and the number of each.
SELECT queue, seq, state, reason, job_id, name, tenant, group_id, octet_length(data) AS bytes, arrived_at,
       token IS NOT NULL OR EXISTS (SELECT FROM forebay.drains WHERE queue = outbox.queue AND seq = ANY (batch_rows)) AS in_doubt,
       opts, event_at, skew, stored_at, CASE WHEN $3::boolean THEN error ELSE left(error, 100) END AS error,
       CASE WHEN $3 THEN data END AS data
FROM unnest($1::text[], $2::bigint[]) wanted (queue, seq) JOIN forebay.outbox USING (queue, seq)
ORDER BY queue, seq
