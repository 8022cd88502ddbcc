-- Stores the jobs of several backlogs, each as `store_jobs` does, and gives one row for each of these parts, in order.
-- The first four arrays have one element per part, and the others one per job, part after part.
--
-- It tries them all in one statement. If a part has a bad row or is locked, it stores them one by one, and gives an
-- error for those at fault. An error of any other kind concerns them all, and fails the call.
CREATE FUNCTION forebay.store_parts(
    queues text[], twins text[], max_backlogs bigint[], sizes integer[],
    states text[], reasons text[], job_ids text[], names text[], bodies bytea[],
    options text[], priorities integer[], releases bigint[], arrivals bigint[], events bigint[], tokens text[],
    token_indexes integer[], dedup_keys text[], dedup_ends bigint[], splits text[], errors text[],
    groups text[], group_priorities integer[], skews bigint[]
) RETURNS TABLE (stored integer, last_seq bigint, error_state text, error_message text)
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    rooms integer[];
    targets text[];
    head integer;
    tail integer := 0;
BEGIN
    -- A lock on the whole table is no part's fault, and is waited for as long as the caller waits.
    LOCK TABLE forebay.outbox IN ROW EXCLUSIVE MODE;
    PERFORM set_config('lock_timeout', '50ms', true);
    IF cardinality(queues) <> 1 THEN
        BEGIN
            WITH parts AS MATERIALIZED (
                SELECT part, target, size, CASE WHEN max_backlog IS NULL THEN size ELSE greatest(0, least(size, max_backlog - (
                    SELECT coalesce(sum(pending + scheduled), 0) FROM forebay.outbox_counts WHERE queue = target))) END AS room
                FROM unnest(queues, twins, max_backlogs, sizes) WITH ORDINALITY given (own, twin, max_backlog, size, part), LATERAL (
                    SELECT CASE WHEN twin IS NOT NULL AND (SELECT sum(pending) FROM forebay.outbox_counts WHERE queue = twin) > 0
                                THEN twin ELSE own END AS target OFFSET 0) chosen
            )
            SELECT ARRAY(SELECT room FROM parts ORDER BY part),
                   ARRAY(SELECT CASE WHEN place <= room THEN target END FROM parts, generate_series(1, size) place ORDER BY part, place)
            INTO rooms, targets;
            WITH inserted AS (
                INSERT INTO forebay.outbox (queue, state, reason, job_id, name, data, opts, priority, release_at, arrived_at,
                                            event_at, token, token_index, dedup_key, dedup_until, split, error, group_id,
                                            group_priority, skew)
                SELECT * FROM (
                    SELECT unnest(targets) AS target, unnest(states), unnest(reasons), unnest(job_ids), unnest(names), unnest(bodies),
                           unnest(options), unnest(priorities), to_timestamp(unnest(releases) / 1000::float8),
                           to_timestamp(unnest(arrivals) / 1000::float8), to_timestamp(unnest(events) / 1000::float8),
                           unnest(tokens), unnest(token_indexes), unnest(dedup_keys), to_timestamp(unnest(dedup_ends) / 1000::float8),
                           unnest(splits), unnest(errors), unnest(groups), unnest(group_priorities), unnest(skews)
                ) jobs WHERE target IS NOT NULL
                RETURNING seq
            )
            SELECT coalesce(max(seq), 0) INTO last_seq FROM inserted;
            RETURN QUERY SELECT unnest(rooms), last_seq, NULL::text, NULL::text;
            RETURN;
        EXCEPTION WHEN lock_not_available OR deadlock_detected OR data_exception OR integrity_constraint_violation
                    OR program_limit_exceeded OR raise_exception THEN
            -- Any brief lock has been waited for, and many parts may be locked for long.
            PERFORM set_config('lock_timeout', '5ms', true);
        END;
    END IF;
    FOR i IN 1 .. cardinality(queues) LOOP
        head := tail + 1;
        tail := tail + sizes[i];
        BEGIN
            SELECT one.stored, one.last_seq, NULL, NULL INTO stored, last_seq, error_state, error_message
            FROM forebay.store_jobs(
                max_backlogs[i], states[head:tail], reasons[head:tail], job_ids[head:tail], names[head:tail],
                bodies[head:tail], options[head:tail], priorities[head:tail], releases[head:tail], arrivals[head:tail],
                events[head:tail], tokens[head:tail], token_indexes[head:tail], dedup_keys[head:tail],
                dedup_ends[head:tail], splits[head:tail], errors[head:tail], groups[head:tail],
                group_priorities[head:tail], skews[head:tail], queues[i], twins[i]) one;
        EXCEPTION WHEN lock_not_available OR deadlock_detected OR data_exception OR integrity_constraint_violation
                    OR program_limit_exceeded OR raise_exception THEN
            SELECT 0, 0, SQLSTATE, SQLERRM INTO stored, last_seq, error_state, error_message;
        END;
        RETURN NEXT;
    END LOOP;
END $$;
