-- A group's concurrency is kept by Redis, which refuses a job that would exceed it. `group_slots` only has what Redis
-- last said, so that choosing a batch passes over the groups that are full.

-- In the order in which the gateways' most frequent statements take them.
LOCK TABLE forebay.drains, forebay.outbox, forebay.group_releases, forebay.groups;

ALTER TABLE forebay.groups ADD COLUMN concurrency integer;
-- Whether a batch's rows need their groups looked up.
CREATE INDEX groups_with_concurrency ON forebay.groups (queue) WHERE concurrency IS NOT NULL;

CREATE TABLE forebay.group_slots (
    queue      text    NOT NULL,
    group_id   text    COLLATE "C" NOT NULL,
    unfinished integer NOT NULL,
    -- The failed job that holds the group, or else one of the unfinished ones.
    job_id     text,
    has_failed boolean NOT NULL,
    PRIMARY KEY (queue, group_id)
) WITH (fillfactor = 40, vacuum_truncate = false);

-- A gateway's role may have been given its rights table by table, so each new table gets those of an old one.
CREATE FUNCTION forebay.extend_rights(VARIADIC tables regclass[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT grantee, privilege_type FROM pg_class, aclexplode(relacl)
                 WHERE oid = 'forebay.drains'::regclass AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE') LOOP
        EXECUTE format('GRANT %s ON %s TO %s', given.privilege_type, array_to_string(tables, ', '),
                       CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
    END LOOP;
END $$;

SELECT forebay.extend_rights('forebay.group_slots');

-- Stores what Redis has said of some groups, which are in order, so that two calls cannot deadlock.
CREATE FUNCTION forebay.save_slots(of_queue text, ids text[], counts integer[], job_ids text[], failures boolean[])
RETURNS void LANGUAGE plpgsql SET jit = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO forebay.group_slots SELECT of_queue, * FROM unnest(ids, counts, job_ids, failures)
    ON CONFLICT (queue, group_id) DO UPDATE
    SET unfinished = excluded.unfinished, job_id = excluded.job_id, has_failed = excluded.has_failed;
    PERFORM forebay.note_groups(of_queue, ids);
    INSERT INTO forebay.news (queue) VALUES (of_queue);
END $$;

-- The limits also have {"concurrency": n, "concurrencies": {"<group>": n}}. `free_slots` is null without a concurrency.
DROP FUNCTION forebay.group_limit;
CREATE FUNCTION forebay.group_limit(of_queue text, of_group text, limits jsonb)
RETURNS TABLE (rate_max bigint, rate_millis bigint, held_until timestamptz, concurrency integer, free_slots integer,
               rate_left bigint, allowance bigint) LANGUAGE sql STABLE AS $$
    SELECT *, CASE WHEN held_until > now() THEN 0 ELSE least(rate_left, free_slots, 2147483647) END
    FROM (
        SELECT limited.*,
               CASE WHEN concurrency IS NOT NULL THEN coalesce((
                   SELECT CASE WHEN has_failed THEN 0 ELSE greatest(0, concurrency - unfinished) END FROM forebay.group_slots
                   WHERE queue = of_queue COLLATE "default" AND group_id = of_group), concurrency) END AS free_slots,
               CASE WHEN rate_max IS NOT NULL THEN greatest(0, rate_max - (
                   SELECT coalesce(sum(jobs), 0)::bigint FROM (
                       SELECT jobs FROM forebay.group_releases
                       WHERE queue = of_queue COLLATE "default" AND group_id = of_group AND counts_until > now()
                       ORDER BY counts_until) counting)) END AS rate_left
        FROM (
            SELECT coalesce(given.rate_max, (configured ->> 0)::bigint) AS rate_max,
                   coalesce(given.rate_millis, (configured ->> 1)::bigint) AS rate_millis,
                   CASE WHEN given.held_until > now() THEN given.held_until END AS held_until,
                   coalesce(given.concurrency, (limits -> 'concurrencies' ->> of_group)::integer,
                            (limits ->> 'concurrency')::integer) AS concurrency
            FROM (SELECT coalesce(limits -> 'overrides' -> of_group, limits -> 'all') AS configured) file
            LEFT JOIN LATERAL (
                SELECT * FROM forebay.groups WHERE queue = of_queue COLLATE "default" AND group_id = of_group LIMIT 1) given ON true
        ) limited
    ) used
$$;

-- A full group waits for an event. Its time is not 'infinity', since a search for the first of many equal times would
-- have to pass all their old versions.
CREATE OR REPLACE FUNCTION forebay.limited_until(of_queue text, of_group text, limits jsonb)
RETURNS TABLE (until timestamptz) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN free_slots = 0 THEN now() + interval '1000 years' ELSE greatest(held_until, CASE WHEN rate_max IS NOT NULL THEN (
        SELECT counts_until FROM (
            SELECT counts_until, sum(jobs) OVER (ORDER BY counts_until DESC ROWS UNBOUNDED PRECEDING) AS jobs_since
            FROM forebay.group_releases
            WHERE queue = of_queue COLLATE "default" AND group_id = of_group AND counts_until > now()
        ) counting
        WHERE jobs_since >= rate_max LIMIT 1) END) END
    FROM forebay.group_limit(of_queue, of_group, limits) WHERE limits IS NOT NULL
$$;

-- As before, and a changed concurrency counts too.
CREATE OR REPLACE FUNCTION forebay.configure_limits(of_queue text, new_digest text, new_limits jsonb) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    old_limits jsonb;
BEGIN
    PERFORM pg_advisory_xact_lock(forebay.heads_lock(of_queue));
    DELETE FROM forebay.configured_limits WHERE queue = of_queue RETURNING limits || '{}' INTO old_limits;
    INSERT INTO forebay.configured_limits SELECT of_queue, new_digest, new_limits WHERE new_digest IS NOT NULL;
    PERFORM forebay.note_groups(of_queue, array_agg(group_id)) FROM forebay.heads
    WHERE queue = of_queue AND is_limited
      AND (new_digest IS NULL
           OR coalesce(old_limits -> 'overrides' -> group_id, old_limits -> 'all')
              IS DISTINCT FROM coalesce(new_limits -> 'overrides' -> group_id, new_limits -> 'all')
           OR coalesce(old_limits -> 'concurrencies' -> group_id, old_limits -> 'concurrency')
              IS DISTINCT FROM coalesce(new_limits -> 'concurrencies' -> group_id, new_limits -> 'concurrency'));
END $$;

-- The largest groups, the largest of those that are limited, and the largest of those that a failed job holds. It reads
-- each table once and joins none, as `summarize_groups` does, which stays for the gateways that are yet to be upgraded.
CREATE FUNCTION forebay.describe_groups(of_queue text, limits jsonb, most integer)
RETURNS TABLE (group_id text, pending bigint, is_held boolean, is_out_of_rate boolean, concurrency integer,
               unfinished integer, job_id text, has_failed boolean,
               all_groups bigint, limited_groups bigint, failed_groups bigint)
LANGUAGE sql STABLE SET enable_sort = off SET jit = off SET max_parallel_workers_per_gather = 0 SET work_mem = '32MB' AS $$
    WITH summed AS (
        SELECT group_id, sum(pending) AS pending, bool_or(is_held) IS TRUE AS is_held,
               (bool_or(has_renewed) OR sum(released) >= coalesce(
                   max(rate_max), (limits -> 'overrides' -> group_id ->> 0)::bigint, (SELECT (limits -> 'all' ->> 0)::bigint))
               ) IS TRUE AS is_out_of_rate,
               coalesce(max(concurrency), (limits -> 'concurrencies' ->> group_id)::integer,
                        (SELECT (limits ->> 'concurrency')::integer)) AS concurrency,
               coalesce(max(unfinished), 0) AS unfinished, max(job_id) AS job_id, bool_or(has_failed) AS has_failed
        FROM (
            SELECT group_id, 1 AS pending, 0 AS released, NULL::bigint AS rate_max, false AS is_held, false AS has_renewed,
                   NULL::integer AS concurrency, NULL::integer AS unfinished, NULL::text AS job_id, false AS has_failed
            FROM forebay.outbox WHERE queue = of_queue AND state = 'pending' AND priority >= 0
            UNION ALL
            SELECT group_id, 0, jobs::integer, NULL, false, false, NULL, NULL, NULL, false FROM forebay.group_releases
            WHERE queue = of_queue AND counts_until > now()
            UNION ALL
            SELECT group_id, 0, 0, rate_max, held_until > now(), false, concurrency, NULL, NULL, false FROM forebay.groups
            WHERE queue = of_queue
            UNION ALL
            -- A rate that has just renewed is about to be used up again.
            SELECT group_id, 0, 0, NULL, false, true, NULL, NULL, NULL, false FROM forebay.heads
            WHERE queue = of_queue AND is_limited AND due BETWEEN now() - interval '1 second' AND now()
            UNION ALL
            SELECT group_id, 0, 0, NULL, false, false, NULL, unfinished, job_id, has_failed FROM forebay.group_slots
            WHERE queue = of_queue
        ) facts
        GROUP BY group_id HAVING sum(pending) > 0
    ), sized AS MATERIALIZED (
        SELECT group_id, pending, is_held, is_out_of_rate, concurrency, unfinished, job_id,
               has_failed AND concurrency IS NOT NULL AS has_failed
        FROM summed
    )
    SELECT * FROM (
        (SELECT * FROM sized ORDER BY pending DESC, group_id LIMIT most)
        UNION
        (SELECT * FROM sized WHERE is_held OR is_out_of_rate ORDER BY pending DESC, group_id LIMIT most)
        UNION
        (SELECT * FROM sized WHERE has_failed ORDER BY pending DESC, group_id LIMIT most)
    ) shown, (
        SELECT count(*), count(*) FILTER (WHERE is_held OR is_out_of_rate OR has_failed), count(*) FILTER (WHERE has_failed)
        FROM sized
    ) totals
    ORDER BY pending DESC, group_id
$$;
