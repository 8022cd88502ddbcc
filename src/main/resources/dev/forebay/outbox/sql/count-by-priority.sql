-- Counts the pending rows of the backlog $1 in each of its $3 most urgent priorities, and of the group $2 if there is
-- one. One more row, without a priority, counts those that are scheduled.
(SELECT priority, count(*) AS jobs FROM forebay.outbox
 WHERE queue = $1 AND state = 'pending' AND priority >= 0 AND priority <= (SELECT max(level) FROM unnest(forebay.priorities($1, $3)) level)
   AND ($2::text IS NULL OR group_id = $2)
 GROUP BY priority)
UNION ALL
SELECT NULL, CASE WHEN $2 IS NULL THEN (SELECT coalesce(sum(scheduled), 0)::bigint FROM forebay.outbox_counts WHERE queue = $1)
             ELSE (SELECT count(*) FROM forebay.outbox WHERE queue = $1 AND state = 'scheduled' AND group_id = $2) END
