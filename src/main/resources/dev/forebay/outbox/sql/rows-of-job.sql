-- Gives the rows with the id $2 in all the backlogs of a queue, the last to arrive first, and how each backlog stands
-- to the backlog $1. An id that was made from an idempotency key means the job of that key's latest window.
SELECT arrived_at, dedup_key, dedup_until, skew, has_keys_id,
       CASE WHEN queue = $1 THEN 'own' WHEN queue = ANY (forebay.with_twins($1)) THEN 'unmerged' ELSE 'foreign' END AS relation
FROM (
    SELECT queue, arrived_at, dedup_key, dedup_until, skew, opts::json ->> 'jobId' IS NULL AS has_keys_id,
           dedup_until + shift < max(arrived_at + shift) OVER (PARTITION BY queue) AS is_superseded
    FROM forebay.outbox, LATERAL (SELECT coalesce(skew, 0) * interval '1 millisecond' AS shift) clock
    WHERE job_id = $2 AND split_part(queue, ':', 1) = split_part($1, ':', 1)
) found
WHERE (has_keys_id AND is_superseded) IS NOT TRUE ORDER BY arrived_at DESC
