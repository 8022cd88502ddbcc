-- A backlog that stands still must cost nothing. So gateways read only the backlogs that have news, and one row per
-- gateway says for all its held backlogs that they are still held.

-- Each transaction that changes a backlog appends its name. A row stays for about a minute, and every gateway reads it.
CREATE TABLE forebay.news (
    xid     xid8    NOT NULL DEFAULT pg_current_xact_id(),
    queue   text    NOT NULL,
    -- False if it only says when the backlog was last known to be held.
    is_work boolean NOT NULL DEFAULT true
) WITH (vacuum_truncate = false);
CREATE INDEX news_in_order ON forebay.news (xid);
-- Without a key, a publication of all tables would forbid deletes.
ALTER TABLE forebay.news REPLICA IDENTITY FULL;

-- When each drain last confirmed that the backlogs which name it as their witness are held by policy alone.
CREATE TABLE forebay.witnesses (
    id           text        PRIMARY KEY,
    confirmed_at timestamptz NOT NULL
) WITH (fillfactor = 10);
ALTER TABLE forebay.drains ADD COLUMN witness text;

-- A gateway's role may have been given its rights table by table.
DO $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT grantee, privilege_type FROM pg_class, aclexplode(relacl)
                 WHERE oid = 'forebay.drains'::regclass AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE') LOOP
        EXECUTE format('GRANT %s ON forebay.news, forebay.witnesses TO %s', given.privilege_type,
                       CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION forebay.count_rows() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    direction integer := TG_ARGV[0];
BEGIN
    WITH counted AS (
        INSERT INTO forebay.outbox_counts AS counts
        SELECT queue, pg_backend_pid() % 64,
               direction * count(*) FILTER (WHERE state = 'pending'),
               direction * count(*) FILTER (WHERE state = 'parked'),
               direction * count(*) FILTER (WHERE state = 'expired'),
               direction * count(*) FILTER (WHERE state = 'scheduled')
        FROM changed GROUP BY queue ORDER BY queue
        ON CONFLICT (queue, shard) DO UPDATE
        SET pending = counts.pending + excluded.pending,
            parked = counts.parked + excluded.parked,
            expired = counts.expired + excluded.expired,
            scheduled = counts.scheduled + excluded.scheduled
        RETURNING queue
    )
    INSERT INTO forebay.news (queue) SELECT queue FROM counted;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION forebay.reset_counts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH removed AS (DELETE FROM forebay.outbox_counts RETURNING queue)
    INSERT INTO forebay.news (queue) SELECT DISTINCT queue FROM removed;
    RETURN NULL;
END $$;

CREATE FUNCTION forebay.tell() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO forebay.news (queue, is_work) VALUES (NEW.queue, TG_ARGV[0] = 'work');
    RETURN NULL;
END $$;

-- A batch that opens is news, since its gateway may die before it changes any row.
CREATE TRIGGER tell_begun AFTER INSERT ON forebay.drains FOR EACH ROW
    WHEN (NEW.paused_after IS NOT NULL OR NEW.batch_rows IS NOT NULL) EXECUTE FUNCTION forebay.tell('work');
CREATE TRIGGER tell_changed AFTER UPDATE ON forebay.drains FOR EACH ROW
    WHEN (NEW.paused_after IS DISTINCT FROM OLD.paused_after OR NEW.lease_until < OLD.lease_until
          OR (NEW.batch_rows IS NOT NULL AND OLD.batch_rows IS NULL)) EXECUTE FUNCTION forebay.tell('work');
CREATE TRIGGER tell_first_held AFTER INSERT ON forebay.drains FOR EACH ROW
    WHEN (NEW.held_at > 'epoch') EXECUTE FUNCTION forebay.tell('held');
CREATE TRIGGER tell_held AFTER UPDATE ON forebay.drains FOR EACH ROW
    WHEN (NEW.held_at <> OLD.held_at OR NEW.witness IS DISTINCT FROM OLD.witness) EXECUTE FUNCTION forebay.tell('held');
CREATE TRIGGER tell_changed AFTER INSERT OR UPDATE ON forebay.groups FOR EACH ROW EXECUTE FUNCTION forebay.tell('work');

-- Transactions commit in any order, so a reader's place in the news is a snapshot. It is good only for the server that
-- took it: after a failover or a crash, the same numbers can mean other transactions.
CREATE FUNCTION forebay.place_in_news() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT extract(epoch FROM pg_postmaster_start_time())::text || ' ' || pg_current_snapshot()::text
$$;

-- Null if the place is no good.
CREATE FUNCTION forebay.snapshot_at(place text) RETURNS pg_snapshot LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE
    taken CONSTANT pg_snapshot := split_part(place, ' ', 2);
BEGIN
    RETURN CASE WHEN split_part(place, ' ', 1) = split_part(forebay.place_in_news(), ' ', 1)
                 AND pg_snapshot_xmax(taken) <= pg_snapshot_xmax(pg_current_snapshot()) THEN taken END;
END $$;

-- The functions below must walk their indexes whatever the statistics say, and are planned once per connection.

-- Gives one row about the whole outbox, and then one for each backlog that has had news since that place. Without a
-- good place, or if it wants_all, it also gives every other backlog that has rows or a pause.
CREATE FUNCTION forebay.read_backlogs(place text, wants_all boolean, with_heads boolean)
RETURNS TABLE (
    next_place text, is_whole boolean, has_splits boolean, witness_ages text,
    queue text, is_work boolean, pending bigint, parked bigint, expired bigint, scheduled bigint, paused_after bigint,
    witness text, held_millis_ago bigint, head_seq bigint, head_age_millis bigint, first_due timestamptz
) LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    since CONSTANT pg_snapshot := forebay.snapshot_at(place);
    whole CONSTANT boolean := wants_all OR since IS NULL;
BEGIN
    next_place := forebay.place_in_news();
    is_whole := whole;
    SELECT EXISTS (SELECT FROM forebay.splits),
           (SELECT json_object_agg(id, (extract(epoch FROM clock_timestamp() - confirmed_at) * 1000)::bigint)::text
            FROM forebay.witnesses)
    INTO has_splits, witness_ages;
    RETURN NEXT;
    IF next_place = place AND NOT whole THEN
        RETURN;
    END IF;

    RETURN QUERY
    SELECT NULL::text, NULL::boolean, NULL::boolean, NULL::text,
           told.queue, told.is_work, counts.*, drain.paused_after, drain.witness,
           (extract(epoch FROM clock_timestamp() - coalesce(drain.held_at, 'epoch')) * 1000)::bigint,
           head.seq, (extract(epoch FROM clock_timestamp() - head.stored_at) * 1000)::bigint,
           (SELECT release_at FROM forebay.outbox
            WHERE NOT with_heads AND counts.scheduled > 0 AND queue = told.queue AND state = 'scheduled'
              AND release_at >= (SELECT first_due FROM forebay.bounds(told.queue))
            ORDER BY release_at LIMIT 1)
    FROM (
        SELECT queue, bool_or(is_work) AS is_work FROM (
            SELECT queue, is_work FROM forebay.news
            WHERE xid >= pg_snapshot_xmax(since) AND xid < pg_snapshot_xmax(pg_current_snapshot())
            UNION ALL
            SELECT queue, is_work FROM pg_snapshot_xip(since) was_open,
                LATERAL (SELECT * FROM forebay.news WHERE xid = was_open OFFSET 0) late
            UNION ALL
            SELECT queue, since IS NULL FROM forebay.outbox_counts WHERE whole
            UNION ALL
            SELECT queue, since IS NULL FROM forebay.drains WHERE whole AND paused_after IS NOT NULL
        ) named GROUP BY queue
    ) told
    CROSS JOIN LATERAL (
        SELECT coalesce(sum(pending), 0)::bigint AS pending, coalesce(sum(parked), 0)::bigint AS parked,
               coalesce(sum(expired), 0)::bigint AS expired, coalesce(sum(scheduled), 0)::bigint AS scheduled
        FROM forebay.outbox_counts WHERE queue = told.queue
    ) counts
    LEFT JOIN LATERAL (SELECT * FROM forebay.drains WHERE queue = told.queue LIMIT 1) drain ON true
    LEFT JOIN LATERAL (
        SELECT seq, stored_at FROM forebay.outbox
        WHERE with_heads AND counts.pending > 0 AND queue = told.queue AND state = 'pending'
          AND seq >= (SELECT first_seq FROM forebay.bounds(told.queue))
        ORDER BY seq LIMIT 1
    ) head ON true;
END $$;

-- Whether each backlog has rows in doubt or an open batch. With an assumed skew, also the earliest event, on Redis's
-- clock, among the rows that expire.sql looks at.
CREATE FUNCTION forebay.chores(keys text[], assumed_skews bigint[])
RETURNS TABLE (queue text, is_unsettled boolean, first_event timestamptz)
LANGUAGE sql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
    SELECT key,
           (SELECT token FROM forebay.outbox WHERE queue = key AND token IS NOT NULL ORDER BY token LIMIT 1) IS NOT NULL
               OR (SELECT batch_rows FROM forebay.drains WHERE queue = key) IS NOT NULL,
           CASE WHEN assumed_skew IS NOT NULL THEN (
               SELECT min(event_at + coalesce(skew, assumed_skew) * interval '1 millisecond') FROM (
                   SELECT event_at, skew, token, forced FROM forebay.outbox
                   WHERE queue = key AND state = 'pending' AND seq >= (SELECT first_seq FROM forebay.bounds(key))
                   ORDER BY seq LIMIT 5000) oldest
               WHERE token IS NULL AND NOT forced) END
    FROM unnest(keys, assumed_skews) wanted (key, assumed_skew)
$$;

-- The pending rows of each backlog's most urgent priorities.
CREATE FUNCTION forebay.count_priorities(keys text[], most integer) RETURNS TABLE (queue text, priority integer, jobs bigint)
LANGUAGE sql STABLE SET enable_seqscan = off SET enable_sort = off SET enable_hashagg = off SET jit = off AS $$
    SELECT key, counted.* FROM unnest(keys) key, LATERAL (
        SELECT priority, count(*) FROM forebay.outbox WHERE queue = key AND state = 'pending' AND priority >= 0
        GROUP BY priority ORDER BY priority LIMIT most) counted
$$;
