-- As before, but a group is limited only while it may release nothing. One that has some of its rate left waits for
-- room in Redis, like any other.
CREATE OR REPLACE FUNCTION forebay.summarize_groups(of_queue text, limits jsonb, most integer)
RETURNS TABLE (group_id text, pending bigint, is_limited boolean, all_groups bigint, limited_groups bigint)
LANGUAGE sql STABLE SET enable_sort = off SET jit = off SET max_parallel_workers_per_gather = 0 SET work_mem = '32MB' AS $$
    WITH sized AS MATERIALIZED (
        SELECT group_id, sum(pending) AS pending,
               (bool_or(is_held) OR sum(released) >= coalesce(
                   max(rate_max), (limits -> 'overrides' -> group_id ->> 0)::bigint, (SELECT (limits -> 'all' ->> 0)::bigint))
               ) IS TRUE AS is_limited
        FROM (
            SELECT group_id, 1 AS pending, 0 AS released, NULL::bigint AS rate_max, false AS is_held FROM forebay.outbox
            WHERE queue = of_queue AND state = 'pending' AND priority >= 0
            UNION ALL
            SELECT group_id, 0, jobs::integer, NULL, false FROM forebay.group_releases WHERE queue = of_queue AND counts_until > now()
            UNION ALL
            SELECT group_id, 0, 0, rate_max, held_until > now() FROM forebay.groups WHERE queue = of_queue
            UNION ALL
            -- A rate that has just renewed is about to be used up again.
            SELECT group_id, 0, 0, NULL, true FROM forebay.heads
            WHERE queue = of_queue AND is_limited AND due BETWEEN now() - interval '1 second' AND now()
        ) facts
        GROUP BY group_id HAVING sum(pending) > 0
    )
    SELECT * FROM (
        (SELECT * FROM sized ORDER BY pending DESC, group_id LIMIT most)
        UNION
        (SELECT * FROM sized WHERE is_limited ORDER BY pending DESC, group_id LIMIT most)
    ) shown, (SELECT count(*), count(*) FILTER (WHERE is_limited) FROM sized) totals
    ORDER BY pending DESC, group_id
$$;
