-- Applies the results of the batch $2 of the backlog $1, once. It deletes the rows $3, of which $7 were enqueued and
-- the rest were duplicates. The rows $4 get the states $5 and the reasons $6, and are no longer in doubt.
-- With the groups' limits $8, the deleted rows count against those.
-- Nothing else changes the rows of an open batch, so their addresses stay valid.
WITH closed AS (
    UPDATE forebay.drains
    SET revision = revision + 1, batch_rows = NULL,
        requeued = requeued + $7::integer, duplicates = duplicates + cardinality($3::bigint[]) - $7
    WHERE queue = $1 AND batch_number = $2 AND batch_rows IS NOT NULL
    RETURNING revision, paused_after
), deleted AS (
    DELETE FROM forebay.outbox WHERE ctid = ANY ((SELECT forebay.addresses($1, $3) FROM closed)::tid[])
    RETURNING group_id
), counted AS (
    INSERT INTO forebay.group_releases AS releases
    SELECT $1, group_id, (extract(epoch FROM now()) * 1000)::bigint / greatest(1, rate_millis / 20), jobs,
           now() + rate_millis * interval '1 millisecond'
    FROM (SELECT group_id, count(*) AS jobs FROM deleted WHERE $8::text IS NOT NULL GROUP BY group_id) released,
         forebay.group_limit($1, group_id, $8::text::jsonb)
    WHERE rate_max IS NOT NULL
    ON CONFLICT (queue, group_id, slot) DO UPDATE SET jobs = releases.jobs + excluded.jobs, counts_until = excluded.counts_until
), kept AS (
    UPDATE forebay.outbox
    SET state = ($5::text[])[array_position($4::bigint[], seq)],
        reason = coalesce(($6::text[])[array_position($4::bigint[], seq)], reason),
        stored_at = CASE ($5::text[])[array_position($4::bigint[], seq)] WHEN 'pending' THEN stored_at ELSE now() END,
        token = NULL, token_index = NULL
    WHERE ctid = ANY ((SELECT forebay.addresses($1, $4) FROM closed)::tid[])
)
SELECT revision, paused_after FROM closed
