-- Takes a change of a backlog's configured limits, and gives their digest. Only the limited groups whose own limit
-- has changed are placed anew, so that one new override does not keep the replay waiting for all the others.
CREATE FUNCTION forebay.amend_limits(of_queue text, new_digest text, new_limits jsonb) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    old_limits jsonb;
BEGIN
    IF new_limits IS NULL THEN
        RETURN new_digest;
    END IF;
    PERFORM pg_advisory_xact_lock(forebay.heads_lock(of_queue));
    SELECT limits || '{}' INTO old_limits FROM forebay.configured_limits WHERE queue = of_queue AND digest <> new_digest;
    IF FOUND THEN
        UPDATE forebay.configured_limits SET digest = new_digest, limits = new_limits WHERE queue = of_queue;
        PERFORM forebay.note_groups(of_queue, array_agg(group_id)) FROM forebay.heads
        WHERE queue = of_queue AND is_limited
          AND coalesce(old_limits -> 'overrides' -> group_id, old_limits -> 'all')
              IS DISTINCT FROM coalesce(new_limits -> 'overrides' -> group_id, new_limits -> 'all');
    END IF;
    RETURN new_digest;
END $$;

-- As before, but the order keeps it on the index that passes over the releases that no longer count.
CREATE OR REPLACE FUNCTION forebay.group_limit(of_queue text, of_group text, limits jsonb)
RETURNS TABLE (rate_max bigint, rate_millis bigint, held_until timestamptz, allowance bigint) LANGUAGE sql STABLE AS $$
    SELECT rate.*, CASE WHEN rate.held_until > now() THEN 0 WHEN rate.rate_max IS NULL THEN 2147483647 ELSE
        greatest(0, rate.rate_max - (
            SELECT coalesce(sum(jobs), 0)::bigint FROM (
                SELECT jobs FROM forebay.group_releases
                WHERE queue = of_queue COLLATE "default" AND group_id = of_group AND counts_until > now()
                ORDER BY counts_until) counting)) END
    FROM (
        SELECT coalesce(given.rate_max, (configured ->> 0)::bigint) AS rate_max,
               coalesce(given.rate_millis, (configured ->> 1)::bigint) AS rate_millis,
               CASE WHEN given.held_until > now() THEN given.held_until END AS held_until
        FROM (SELECT coalesce(limits -> 'overrides' -> of_group, limits -> 'all') AS configured) file
        LEFT JOIN LATERAL (
            SELECT * FROM forebay.groups WHERE queue = of_queue COLLATE "default" AND group_id = of_group LIMIT 1) given ON true
    ) rate
$$;
