-- Gives the $3 largest groups of the backlog $1, and the $3 largest of those that have more rows than they may release
-- now. $2 has the configured limits.
WITH sized AS MATERIALIZED (
    SELECT group_id, pending, pending > allowance AS is_limited
    FROM (
        SELECT group_id, count(*) AS pending FROM forebay.outbox
        WHERE queue = $1 AND state = 'pending' AND priority >= 0 GROUP BY group_id
    ) counted, forebay.group_limit($1, group_id, $2::text::jsonb)
)
SELECT *, (SELECT count(*) FROM sized) AS all_groups, (SELECT count(*) FROM sized WHERE is_limited) AS limited_groups FROM (
    (SELECT * FROM sized ORDER BY pending DESC, group_id LIMIT $3::integer)
    UNION
    (SELECT * FROM sized WHERE is_limited ORDER BY pending DESC, group_id LIMIT $3)
) shown
ORDER BY pending DESC, group_id
