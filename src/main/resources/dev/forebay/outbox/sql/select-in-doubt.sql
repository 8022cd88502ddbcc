-- Gives $2 of the rows in doubt in the backlog $1, with the columns of select-batch.sql. Settling needs no data.
SELECT seq, job_id, name, ''::bytea AS data, opts, arrived_at, event_at, token, token_index, dedup_key, dedup_until, forced,
       NULL AS split, seq AS turn, skew
FROM forebay.outbox
WHERE queue = $1 AND token IS NOT NULL ORDER BY token LIMIT (SELECT $2::integer)
