-- Tenants. The functions that gain a parameter keep their earlier forms too, for the gateways that are still running.
CREATE TABLE forebay.tenants (
    source     text        COLLATE "C" NOT NULL,
    name       text        COLLATE "C" NOT NULL,
    -- A format byte, four of the key's id, a nonce, and the secrets under AES-GCM.
    secrets    bytea       NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (source, name)
);

-- Which tenants have changed in the last hour. Writers take turns, so the revisions commit in order and have no gaps.
CREATE TABLE forebay.tenant_changes (
    revision   bigint      PRIMARY KEY,
    -- After a failover or a restore, the same revision can mean another change.
    id         uuid        NOT NULL DEFAULT gen_random_uuid(),
    -- Null in the row with which the log begins.
    source     text        COLLATE "C",
    name       text        COLLATE "C",
    changed_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO forebay.tenant_changes (revision) VALUES (1);

-- The ids of the keys that each running gateway has, so that none gets secrets that it cannot decrypt.
CREATE TABLE forebay.tenant_readers (
    id       uuid        PRIMARY KEY,
    key_ids  integer[]   NOT NULL,
    heard_at timestamptz NOT NULL
);

CREATE FUNCTION forebay.lock_tenants() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('tenants'), TG_RELID::integer);
    RETURN NULL;
END $$;

CREATE FUNCTION forebay.note_tenants() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    latest CONSTANT bigint := coalesce((SELECT max(revision) FROM forebay.tenant_changes), 0);
BEGIN
    IF TG_OP = 'TRUNCATE' THEN
        DELETE FROM forebay.tenant_changes;
        INSERT INTO forebay.tenant_changes (revision) VALUES (1);
        RETURN NULL;
    ELSIF TG_OP = 'UPDATE' THEN
        INSERT INTO forebay.tenant_changes (revision, source, name)
        SELECT latest + row_number() OVER (), source, name
        FROM (SELECT source, name FROM changed UNION SELECT source, name FROM former) both_names;
    ELSE
        INSERT INTO forebay.tenant_changes (revision, source, name) SELECT latest + row_number() OVER (), source, name FROM changed;
    END IF;
    -- The last old change stays, since that is where the readers are.
    DELETE FROM forebay.tenant_changes WHERE revision < (
        SELECT revision - 1 FROM forebay.tenant_changes WHERE changed_at > now() - interval '1 hour' ORDER BY revision LIMIT 1);
    RETURN NULL;
END $$;

CREATE TRIGGER take_turns BEFORE INSERT OR UPDATE OR DELETE ON forebay.tenants
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.lock_tenants();
CREATE TRIGGER note_inserted AFTER INSERT ON forebay.tenants REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_tenants();
CREATE TRIGGER note_updated AFTER UPDATE ON forebay.tenants REFERENCING OLD TABLE AS former NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_tenants();
CREATE TRIGGER note_deleted AFTER DELETE ON forebay.tenants REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_tenants();
CREATE TRIGGER note_truncated AFTER TRUNCATE ON forebay.tenants FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_tenants();
CREATE TRIGGER commit_durably BEFORE INSERT OR UPDATE OR DELETE ON forebay.tenants
    FOR EACH STATEMENT WHEN (current_setting('synchronous_commit') = 'off') EXECUTE FUNCTION forebay.commit_durably();

SELECT forebay.extend_rights('forebay.tenants', 'forebay.tenant_changes', 'forebay.tenant_readers');

-- A search for one tenant's events. An operator may have built the index beforehand.
CREATE INDEX IF NOT EXISTS history_by_tenant ON forebay.history_events (tenant, request, part) WHERE tenant IS NOT NULL;

-- As before, and by tenant.
CREATE FUNCTION forebay.scan_history(source text, tenant text, id text, outcome text, above uuid, above_part integer,
                                     below uuid, below_part integer, oldest_first boolean, most integer)
RETURNS SETOF forebay.history_events
LANGUAGE plpgsql STABLE SET enable_sort = off SET enable_seqscan = off SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT * FROM (SELECT * FROM forebay.history_events %s) events '
        'WHERE ($1 IS NULL OR source = $1) AND ($9 IS NULL OR tenant = $9) AND ($3 IS NULL OR outcome = $3) AND expires_at > now() '
        '  AND (request, part) > ($4, $5) AND (request, part) < ($6, $7) ORDER BY request %2$s, part %2$s LIMIT $8',
        CASE WHEN id IS NOT NULL THEN 'WHERE hashtextextended(id, 0) = hashtextextended($2, 0) AND id = $2 OFFSET 0' END,
        CASE WHEN oldest_first THEN 'ASC' ELSE 'DESC' END)
    USING source, id, outcome, above, above_part, below, below_part, most, tenant;
END $$;

-- As before, with each job's tenant. That array may be shorter than the others.
CREATE FUNCTION forebay.store_jobs(
    max_backlog bigint, states text[], reasons text[], job_ids text[], names text[], bodies bytea[],
    options text[], priorities integer[], releases bigint[], arrivals bigint[], events bigint[], tokens text[],
    token_indexes integer[], dedup_keys text[], dedup_ends bigint[], splits text[], errors text[],
    groups text[], group_priorities integer[], skews bigint[], tenants text[], into_queue text, twin text,
    OUT stored integer, OUT last_seq bigint
) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    stored := cardinality(job_ids);
    -- The gateway's earlier rows may still wait in a twin, which is merged in order, so these go behind them.
    IF twin IS NOT NULL AND (SELECT sum(pending) FROM forebay.outbox_counts WHERE queue = twin) > 0 THEN
        into_queue := twin;
    END IF;
    IF max_backlog IS NOT NULL THEN
        SELECT greatest(0, least(stored, max_backlog - coalesce(sum(pending + scheduled), 0))) INTO stored
        FROM forebay.outbox_counts WHERE queue = into_queue;
    END IF;
    WITH inserted AS (
        INSERT INTO forebay.outbox (queue, state, reason, job_id, name, data, opts, priority, release_at, arrived_at,
                                    event_at, token, token_index, dedup_key, dedup_until, split, error, group_id,
                                    group_priority, skew, tenant)
        SELECT into_queue, unnest(states), unnest(reasons), unnest(job_ids), unnest(names), unnest(bodies),
               unnest(options), unnest(priorities), to_timestamp(unnest(releases) / 1000::float8),
               to_timestamp(unnest(arrivals) / 1000::float8), to_timestamp(unnest(events) / 1000::float8),
               unnest(tokens), unnest(token_indexes), unnest(dedup_keys), to_timestamp(unnest(dedup_ends) / 1000::float8),
               unnest(splits), unnest(errors), unnest(groups), unnest(group_priorities), unnest(skews), unnest(tenants)
        LIMIT stored
        RETURNING seq
    )
    SELECT coalesce(max(seq), 0) INTO last_seq FROM inserted;
END $$;

CREATE FUNCTION forebay.store_parts(
    queues text[], twins text[], max_backlogs bigint[], sizes integer[],
    states text[], reasons text[], job_ids text[], names text[], bodies bytea[],
    options text[], priorities integer[], releases bigint[], arrivals bigint[], events bigint[], tokens text[],
    token_indexes integer[], dedup_keys text[], dedup_ends bigint[], splits text[], errors text[],
    groups text[], group_priorities integer[], skews bigint[], tenants text[]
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
                                            group_priority, skew, tenant)
                SELECT * FROM (
                    SELECT unnest(targets) AS target, unnest(states), unnest(reasons), unnest(job_ids), unnest(names), unnest(bodies),
                           unnest(options), unnest(priorities), to_timestamp(unnest(releases) / 1000::float8),
                           to_timestamp(unnest(arrivals) / 1000::float8), to_timestamp(unnest(events) / 1000::float8),
                           unnest(tokens), unnest(token_indexes), unnest(dedup_keys), to_timestamp(unnest(dedup_ends) / 1000::float8),
                           unnest(splits), unnest(errors), unnest(groups), unnest(group_priorities), unnest(skews),
                           unnest(tenants)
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
                group_priorities[head:tail], skews[head:tail], tenants[head:tail], queues[i], twins[i]) one;
        EXCEPTION WHEN lock_not_available OR deadlock_detected OR data_exception OR integrity_constraint_violation
                    OR program_limit_exceeded OR raise_exception THEN
            SELECT 0, 0, SQLSTATE, SQLERRM INTO stored, last_seq, error_state, error_message;
        END;
        RETURN NEXT;
    END LOOP;
END $$;

-- This comes last, since inserts wait from here to the commit. The order is that of the most frequent statements.
LOCK TABLE forebay.drains, forebay.outbox;
ALTER TABLE forebay.outbox ADD COLUMN tenant text COLLATE "C";
