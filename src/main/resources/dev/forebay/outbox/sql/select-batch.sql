-- Gives pending rows of the backlog $1 in their order, as far as they start within $3 bytes, and their data if $2.
-- They are the rows $4, or else the first $5 up to the row $6: those due by $7, or without it the next in the order of
-- release, for which choose_rows explains $8 to $11. One row of nulls means that the statement must be sent again.
WITH chosen AS MATERIALIZED (
    SELECT CASE WHEN $4::bigint[] IS NOT NULL THEN $4
                WHEN $7::timestamptz IS NOT NULL THEN forebay.ready_rows($1, $6, $7, $5, max_searched => 20000)
                ELSE forebay.choose_rows($1, $6, left_out => $8, max_rows => $5, limits_digest => $9,
                                         new_limits => $10, aging => $11)
           END AS seqs,
           -- Choosing writes only what can be worked out again, so this transaction need not wait for the disk.
           set_config('synchronous_commit', 'off', true),
           -- It keeps the lock on the heads until the rows are sent, so Postgres must not wait for a gateway that has
           -- frozen or is cut off for longer than that gateway would wait itself: $12 milliseconds. A server
           -- on another system would log an error each time.
           CASE WHEN version() LIKE '%linux%' THEN set_config('tcp_user_timeout', $12, true) END
)
SELECT seq, job_id, name, CASE WHEN $2 THEN data ELSE '' END AS data, opts, arrived_at, event_at, token, token_index, dedup_key,
       dedup_until, forced,
       -- The column has the ids of a split and of mirrors, as Job.Diversion writes them.
       CASE WHEN split IS NOT NULL THEN (
           SELECT string_agg(part, ' ') FROM unnest(string_to_array(split, ' ')) part
           JOIN forebay.splits ON id = ltrim(part, '+') AND NOT is_returning
       ) END AS split,
       coalesce(turn, seq) AS turn, skew,
       CASE WHEN (SELECT EXISTS (SELECT FROM forebay.groups WHERE queue = $1 AND concurrency IS NOT NULL))
            THEN (SELECT concurrency FROM forebay.group_limit($1, group_id, NULL)) END AS concurrency
FROM chosen LEFT JOIN LATERAL (
    SELECT found.*, place, sum(octet_length(data)) OVER (ORDER BY place) - octet_length(data) AS bytes_before
    FROM unnest(seqs) WITH ORDINALITY wanted (seq, place),
         LATERAL (SELECT * FROM forebay.outbox WHERE queue = $1 AND seq = wanted.seq OFFSET 0) found
    WHERE state = 'pending'
) measured ON true
WHERE seqs IS NULL OR bytes_before < $3::bigint
ORDER BY place
