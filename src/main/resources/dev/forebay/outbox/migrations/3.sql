-- Finding the next rows must cost the same however many groups cannot move, and however many deleted rows an old
-- snapshot keeps in the indexes. So no search starts at the beginning of an index, and none visits a limited group.
--
-- Whoever writes rows or a group's limit also appends to `changes`, in the same transaction and without any lock.
-- `catch_up` works the changes into `heads`, `rounds` and `bookmarks`, under a lock of its own. The invariant is that
-- every pending row is at or behind its group's head, or else is covered by a change that has yet to be read.

-- In the order in which the gateways' most frequent statements take them. Later migrations of the same transaction
-- need the strongest lock, and asking for it only then could deadlock.
LOCK TABLE forebay.drains, forebay.outbox, forebay.group_releases, forebay.groups;

-- Rows of a group and a priority have come or gone, none of them ahead of that place. `released` were deleted.
-- Without a priority, it says that the group may now be free to move, or no longer.
CREATE TYPE forebay.group_change AS (
    priority integer, group_id text COLLATE "C", group_priority integer, turn bigint, released integer);

CREATE TABLE forebay.changes (
    queue     text   NOT NULL,
    xid       bigint NOT NULL DEFAULT pg_current_xact_id()::text::bigint,
    number    bigint GENERATED ALWAYS AS IDENTITY,
    -- The span of the pending rows, and the first time of the scheduled ones.
    first_seq bigint,
    last_seq  bigint,
    first_due timestamptz,
    groups    forebay.group_change[],
    PRIMARY KEY (queue, xid, number)
) WITH (vacuum_truncate = false);
ALTER TABLE forebay.changes ALTER COLUMN groups SET STORAGE EXTERNAL;

-- Where the pending rows of a group and a priority begin, and when their turn comes. A queue without groups has one
-- group. A head that has run out of rows stays for a while with nulls, so that a lookup ends at its newest version.
CREATE TABLE forebay.heads (
    queue          text        NOT NULL,
    group_id       text        COLLATE "C" NOT NULL,
    priority       integer     NOT NULL,
    written_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    group_priority integer,
    turn           bigint,
    -- A limited head cannot move before `due`. For any other, that time is only its place in the round.
    is_limited     boolean,
    due            timestamptz,
    PRIMARY KEY (queue, group_id, priority, written_at)
) WITH (autovacuum_vacuum_scale_factor = 0.05, vacuum_truncate = false);
-- Going round the groups of a priority.
CREATE INDEX heads_in_turn ON forebay.heads (queue, priority, is_limited, due) WHERE due IS NOT NULL;
-- Sweeping the heads without rows.
CREATE INDEX heads_empty ON forebay.heads (written_at) WHERE due IS NULL;

-- The first `due` among the heads of a priority that are limited, and among those that are not.
CREATE TABLE forebay.rounds (
    queue      text        NOT NULL,
    priority   integer     NOT NULL,
    is_limited boolean     NOT NULL,
    first_due  timestamptz NOT NULL,
    PRIMARY KEY (queue, priority, is_limited)
) WITH (fillfactor = 50, vacuum_truncate = false);

-- How far a backlog's changes have been read. It has one row, which a lookup by the highest version finds at once.
CREATE TABLE forebay.bookmarks (
    queue        text        NOT NULL,
    version      bigint      NOT NULL,
    -- Transactions commit in any order. Those from next_xid on are unread, and so are those that were still open.
    next_xid     bigint      NOT NULL,
    open_xids    bigint[]    NOT NULL,
    -- Another server, to which the outbox may have been restored, numbers its transactions differently.
    server_start timestamptz NOT NULL,
    -- The first pending row, the last that any change has named, and the time of the first scheduled one.
    first_seq    bigint,
    last_seq     bigint      NOT NULL,
    first_due    timestamptz,
    PRIMARY KEY (queue, version)
) WITH (vacuum_truncate = false);

-- The limits in the configuration of the gateway that last chose a batch, as `group_limit` takes them.
CREATE TABLE forebay.configured_limits (
    queue  text  PRIMARY KEY,
    digest text  NOT NULL,
    limits jsonb NOT NULL
);

-- The releases that still count against a group's limit.
CREATE INDEX group_releases_counting ON forebay.group_releases (queue, group_id, counts_until);

-- A gateway's role may have been given its rights table by table.
DO $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT grantee, privilege_type FROM pg_class, aclexplode(relacl)
                 WHERE oid = 'forebay.drains'::regclass AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE') LOOP
        EXECUTE format('GRANT %s ON forebay.changes, forebay.heads, forebay.rounds, forebay.bookmarks, forebay.configured_limits TO %s',
                       given.privilege_type, CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
    END LOOP;
END $$;

-- A change names at most 500 groups, so that a statement of any size can be read a page at a time.
CREATE FUNCTION forebay.note_rows() RETURNS trigger LANGUAGE plpgsql SET jit = off AS $$
BEGIN
    INSERT INTO forebay.changes (queue, first_seq, last_seq, first_due, groups)
    SELECT queue, min(first_seq) FILTER (WHERE is_pending), max(last_seq), min(first_due) FILTER (WHERE NOT is_pending),
           array_agg(change) FILTER (WHERE is_pending)
    FROM (
        SELECT queue, state = 'pending' AS is_pending, row_number() OVER () / 500 AS page,
               min(seq) AS first_seq, max(seq) AS last_seq, min(release_at) AS first_due,
               (priority, group_id, min(group_priority), min(coalesce(turn, seq)),
                CASE TG_OP WHEN 'DELETE' THEN count(*) ELSE 0 END)::forebay.group_change AS change
        FROM changed WHERE state IN ('pending', 'scheduled') GROUP BY queue, state, priority, group_id
    ) by_group
    GROUP BY queue, page;
    RETURN NULL;
END $$;

CREATE TRIGGER note_inserted AFTER INSERT ON forebay.outbox REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_rows();
CREATE TRIGGER note_deleted AFTER DELETE ON forebay.outbox REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_rows();
CREATE TRIGGER note_updated_from AFTER UPDATE ON forebay.outbox REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_rows();
CREATE TRIGGER note_updated_to AFTER UPDATE ON forebay.outbox REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_rows();

-- Has the groups' heads placed anew. Whatever can free a group before its `due` must call this.
CREATE FUNCTION forebay.note_groups(of_queue text, ids text[]) RETURNS void LANGUAGE sql AS $$
    INSERT INTO forebay.changes (queue, groups)
    SELECT of_queue, array_agg((NULL, id, NULL, NULL, 0)::forebay.group_change)
    FROM unnest(ids) WITH ORDINALITY given (id, place) GROUP BY place / 500
$$;

CREATE FUNCTION forebay.note_limits() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM forebay.note_groups(queue, array_agg(group_id)) FROM changed GROUP BY queue;
    RETURN NULL;
END $$;

CREATE TRIGGER note_inserted AFTER INSERT ON forebay.groups REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_limits();
CREATE TRIGGER note_updated AFTER UPDATE ON forebay.groups REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION forebay.note_limits();

CREATE FUNCTION forebay.reset_heads() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM forebay.heads;
    DELETE FROM forebay.rounds;
    RETURN NULL;
END $$;

CREATE TRIGGER reset_heads AFTER TRUNCATE ON forebay.outbox FOR EACH STATEMENT EXECUTE FUNCTION forebay.reset_heads();

-- The rows from before count as changes.
INSERT INTO forebay.changes (queue, first_seq, last_seq, first_due, groups)
SELECT queue, 0, max(last_seq), '-infinity', array_agg(change)
FROM (
    SELECT queue, row_number() OVER () / 500 AS page, max(seq) AS last_seq,
           (priority, group_id, min(group_priority), min(coalesce(turn, seq)), 0)::forebay.group_change AS change
    FROM forebay.outbox WHERE state IN ('pending', 'scheduled') GROUP BY queue, priority, group_id
) by_group
GROUP BY queue, page;

-- The functions below must walk their indexes, also while the statistics still say that a table is empty. Those in
-- plain SQL become part of the statement that calls them. A group's id lends its collation to the other arguments of
-- a call, and no index has the queue in that one, so such a function names the queue's.

CREATE FUNCTION forebay.bookmark(of_queue text) RETURNS SETOF forebay.bookmarks LANGUAGE sql STABLE AS $$
    SELECT of_queue, coalesce(version, 0), CASE WHEN is_current THEN next_xid ELSE 0 END,
           CASE WHEN is_current THEN open_xids ELSE '{}' END, pg_postmaster_start_time(), first_seq, coalesce(last_seq, 0), first_due
    FROM (SELECT) always LEFT JOIN (
        SELECT *, server_start = pg_postmaster_start_time() AS is_current FROM forebay.bookmarks
        WHERE queue = of_queue ORDER BY version DESC LIMIT 1
    ) stored ON true
$$;

-- In the order of their transactions' numbers.
CREATE FUNCTION forebay.unread_changes(of_queue text, next_xid bigint, open_xids bigint[])
RETURNS SETOF forebay.changes LANGUAGE sql STABLE AS $$
    SELECT late.* FROM unnest(open_xids) was_open,
        LATERAL (SELECT * FROM forebay.changes WHERE queue = of_queue AND xid = was_open OFFSET 0) late
    UNION ALL
    (SELECT * FROM forebay.changes WHERE queue = of_queue AND xid >= next_xid ORDER BY xid)
$$;

-- No pending row of the backlog is below first_seq, and no scheduled row is due before first_due. Null means none.
CREATE FUNCTION forebay.bounds(of_queue text, OUT first_seq bigint, OUT first_due timestamptz)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    SELECT least(mark.first_seq, unread.first_seq), least(mark.first_due, unread.first_due) INTO first_seq, first_due
    FROM forebay.bookmark(of_queue) mark, LATERAL (
        SELECT min(change.first_seq) AS first_seq, min(change.first_due) AS first_due
        FROM forebay.unread_changes(of_queue, mark.next_xid, mark.open_xids) change
    ) unread;
END $$;

CREATE OR REPLACE FUNCTION forebay.first_arrival(own text, assumed_skew bigint) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT min((SELECT (extract(epoch FROM arrived_at) * 1000)::bigint + coalesce(skew, assumed_skew) FROM forebay.outbox
                WHERE queue = key AND state = 'pending' AND seq >= (SELECT first_seq FROM forebay.bounds(key))
                ORDER BY seq LIMIT 1))
    FROM unnest(forebay.with_twins(own)) key
$$;

-- The pending rows of a group and a priority, from a place on, in the order of release.
CREATE FUNCTION forebay.rows_from(of_queue text, of_priority integer, of_group text, from_priority integer, from_turn bigint)
RETURNS TABLE (seq bigint, group_priority integer, turn bigint, arrived_at timestamptz, release_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT seq, group_priority, coalesce(turn, seq), arrived_at, release_at FROM forebay.outbox
    WHERE queue = of_queue COLLATE "default" AND state = 'pending' AND priority >= 0 AND priority = of_priority
      AND group_id = of_group AND (group_priority, coalesce(turn, seq)) >= (from_priority, from_turn)
    ORDER BY group_priority, coalesce(turn, seq)
$$;

-- The heads of a round, from a time on.
CREATE FUNCTION forebay.heads_from(of_queue text, of_priority integer, limited boolean, from_due timestamptz)
RETURNS SETOF forebay.heads LANGUAGE sql STABLE AS $$
    SELECT * FROM forebay.heads
    WHERE queue = of_queue AND priority = of_priority AND is_limited = limited AND due >= from_due ORDER BY due
$$;

-- The limits that `group_limit` must be asked about, or null if nothing limits any group of the backlog.
CREATE FUNCTION forebay.limits_in_force(of_queue text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- The concatenation unpacks a long value once, where each use would otherwise.
    RETURN (SELECT limits || '{}' FROM forebay.configured_limits
            WHERE queue = of_queue AND (limits <> '{}' OR EXISTS (SELECT FROM forebay.groups WHERE queue = of_queue)));
END $$;

-- As before, but for the collation. The order keeps it on the index that passes over the releases that no longer count.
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

-- The time before which a group cannot move, or null if it can. One that waits for an event would have 'infinity'.
CREATE FUNCTION forebay.limited_until(of_queue text, of_group text, limits jsonb)
RETURNS TABLE (until timestamptz) LANGUAGE sql STABLE AS $$
    SELECT greatest(held_until, (
        SELECT counts_until FROM (
            SELECT counts_until, sum(jobs) OVER (ORDER BY counts_until DESC ROWS UNBOUNDED PRECEDING) AS jobs_since
            FROM forebay.group_releases
            WHERE rate_max IS NOT NULL AND queue = of_queue COLLATE "default" AND group_id = of_group AND counts_until > now()
        ) counting
        WHERE jobs_since >= rate_max LIMIT 1))
    FROM forebay.group_limit(of_queue, of_group, limits) WHERE limits IS NOT NULL
$$;

-- Whoever writes a backlog's heads, rounds or bookmark takes this lock first.
CREATE FUNCTION forebay.heads_lock(of_queue text) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT hashtextextended('forebay.heads:' || of_queue, 0)
$$;

-- Brings the heads up to date with some changes. A change behind a head leaves it alone. A group that has had its
-- turn goes to the back of the round, behind the newcomers and those that have released fewer rows.
CREATE FUNCTION forebay.place_heads(of_queue text, changed forebay.group_change[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    limits CONSTANT jsonb := forebay.limits_in_force(of_queue);
    back CONSTANT timestamptz := clock_timestamp();
    touched record;
    first timestamptz;
BEGIN
    FOR touched IN
        WITH places AS (
            SELECT priority, group_id, min(group_priority) AS group_priority, min(turn) AS turn, sum(released) AS released
            FROM (
                SELECT * FROM unnest(changed) WHERE priority IS NOT NULL
                UNION ALL
                SELECT head.*, 0 FROM unnest(changed) change, LATERAL (
                    SELECT priority, group_id, group_priority, turn FROM forebay.heads
                    WHERE queue = of_queue AND group_id = change.group_id AND turn IS NOT NULL OFFSET 0) head
                WHERE change.priority IS NULL
            ) named
            GROUP BY priority, group_id
        ), reached AS MATERIALIZED (
            SELECT places.*, old.address, old.group_priority AS old_priority, old.turn AS old_turn,
                   old.is_limited AS was_limited, old.due AS old_due
            FROM places LEFT JOIN LATERAL (
                SELECT ctid AS address, * FROM forebay.heads
                WHERE queue = of_queue AND group_id = places.group_id AND priority = places.priority
                ORDER BY written_at DESC LIMIT 1) old ON true
            WHERE old.due IS NULL OR (places.group_priority, places.turn) <= (old.group_priority, old.turn)
        ), placed AS MATERIALIZED (
            SELECT reached.*, first_row.group_priority AS new_priority, first_row.turn AS new_turn,
                   CASE WHEN first_row.turn IS NULL THEN NULL
                        WHEN until IS NOT NULL THEN true
                        ELSE stays AND was_limited END AS is_limited,
                   CASE WHEN first_row.turn IS NULL THEN NULL
                        WHEN until IS NOT NULL THEN until
                        WHEN stays THEN old_due
                        ELSE back + row_number() OVER (ORDER BY released, old_due, reached.turn) * interval '1 microsecond'
                   END AS due
            FROM reached
            CROSS JOIN LATERAL (SELECT released = 0 AND (NOT was_limited OR old_due <= now()) IS TRUE AS stays) place
            LEFT JOIN LATERAL (SELECT * FROM forebay.rows_from(of_queue, priority, group_id, reached.group_priority, reached.turn)
                               LIMIT 1) first_row ON true
            LEFT JOIN LATERAL (SELECT * FROM forebay.limited_until(of_queue, group_id, limits)
                               WHERE first_row.turn IS NOT NULL OFFSET 0) rate ON true
        ), moved AS (
            SELECT * FROM placed
            WHERE (new_priority, new_turn, is_limited, due) IS DISTINCT FROM (old_priority, old_turn, was_limited, old_due)
        ), removed AS (
            DELETE FROM forebay.heads WHERE ctid = ANY (ARRAY(SELECT address FROM moved WHERE address IS NOT NULL))
        ), added AS (
            INSERT INTO forebay.heads (queue, group_id, priority, group_priority, turn, is_limited, due)
            SELECT of_queue, group_id, priority, new_priority, new_turn, is_limited, due FROM moved
        )
        SELECT priority, either.is_limited, min(either.due) AS due
        FROM moved, LATERAL (VALUES (was_limited, old_due), (is_limited, due)) either (is_limited, due)
        WHERE either.due IS NOT NULL GROUP BY priority, either.is_limited
    LOOP
        SELECT due INTO first FROM forebay.heads_from(of_queue, touched.priority, touched.is_limited, touched.due) LIMIT 1;
        -- The round's first head stays if it is ahead of all that have moved.
        IF first IS NULL THEN
            DELETE FROM forebay.rounds
            WHERE queue = of_queue AND priority = touched.priority AND is_limited = touched.is_limited AND first_due >= touched.due;
        ELSE
            INSERT INTO forebay.rounds AS round VALUES (of_queue, touched.priority, touched.is_limited, first)
            ON CONFLICT (queue, priority, is_limited) DO UPDATE SET first_due = first
            WHERE round.first_due >= touched.due AND round.first_due <> first;
        END IF;
    END LOOP;
END $$;

-- Takes a backlog's configured limits, or nulls for a queue without groups. Only the limited groups whose own limit
-- has changed are placed anew, so that one new override does not keep the replay waiting for all the others.
CREATE FUNCTION forebay.configure_limits(of_queue text, new_digest text, new_limits jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    old_limits jsonb;
BEGIN
    PERFORM pg_advisory_xact_lock(forebay.heads_lock(of_queue));
    DELETE FROM forebay.configured_limits WHERE queue = of_queue RETURNING limits || '{}' INTO old_limits;
    INSERT INTO forebay.configured_limits SELECT of_queue, new_digest, new_limits WHERE new_digest IS NOT NULL;
    PERFORM forebay.note_groups(of_queue, array_agg(group_id)) FROM forebay.heads
    WHERE queue = of_queue AND is_limited
      AND (new_digest IS NULL OR coalesce(old_limits -> 'overrides' -> group_id, old_limits -> 'all')
                                 IS DISTINCT FROM coalesce(new_limits -> 'overrides' -> group_id, new_limits -> 'all'));
END $$;

-- Reads a page of a backlog's changes. Gives null if more are left, and otherwise a row's number up to which the
-- heads keep the order of arrival: a job that was sent after an unread one was acknowledged has a higher number.
CREATE FUNCTION forebay.catch_up(of_queue text) RETURNS bigint
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    page_size CONSTANT integer := 2000;
    known_seq bigint;
    mark forebay.bookmarks;
    change forebay.changes;
    changed forebay.group_change[] := '{}';
    page_used integer := 0;
    seen pg_snapshot;
    next_xid bigint;
BEGIN
    SELECT last_seq INTO known_seq FROM forebay.bookmark(of_queue) stored
    WHERE NOT EXISTS (SELECT FROM forebay.unread_changes(of_queue, stored.next_xid, stored.open_xids) OFFSET 0);
    IF FOUND THEN
        RETURN known_seq;
    END IF;

    PERFORM pg_advisory_xact_lock(forebay.heads_lock(of_queue));
    SELECT * INTO mark FROM forebay.bookmark(of_queue);
    -- Whatever had committed by now, the next statement sees.
    seen := pg_current_snapshot();
    next_xid := pg_snapshot_xmax(seen)::text;
    FOR change IN SELECT * FROM forebay.unread_changes(of_queue, mark.next_xid, mark.open_xids) LOOP
        DELETE FROM forebay.changes WHERE queue = of_queue AND xid = change.xid AND number = change.number;
        mark.first_seq := least(mark.first_seq, change.first_seq);
        mark.last_seq := greatest(mark.last_seq, change.last_seq);
        mark.first_due := least(mark.first_due, change.first_due);
        changed := changed || change.groups;
        page_used := page_used + 1 + coalesce(cardinality(change.groups), 0);
        IF page_used >= page_size THEN
            next_xid := least(next_xid, change.xid);
            EXIT;
        END IF;
    END LOOP;
    PERFORM forebay.place_heads(of_queue, changed);

    -- A page that has ended among the late transactions leaves them all open. A snapshot never lists its own.
    IF next_xid >= mark.next_xid THEN
        mark.next_xid := next_xid;
        mark.open_xids := ARRAY(
            SELECT id::text::bigint FROM (SELECT pg_snapshot_xip(seen) UNION ALL SELECT pg_current_xact_id()) open (id)
            WHERE id::text::bigint < next_xid);
    END IF;
    DELETE FROM forebay.bookmarks WHERE queue = of_queue AND version = mark.version;
    INSERT INTO forebay.bookmarks VALUES (
        of_queue, mark.version + 1, mark.next_xid, mark.open_xids, mark.server_start,
        (SELECT seq FROM forebay.outbox WHERE queue = of_queue AND state = 'pending' AND seq >= mark.first_seq
         ORDER BY seq LIMIT 1),
        mark.last_seq,
        (SELECT release_at FROM forebay.outbox WHERE queue = of_queue AND state = 'scheduled' AND release_at >= mark.first_due
         ORDER BY release_at LIMIT 1));
    IF page_used < page_size THEN
        RETURN mark.last_seq;
    END IF;
    -- The caller may stop here, and its backlog must not sleep on heads that are behind.
    INSERT INTO forebay.news (queue) VALUES (of_queue);
    RETURN NULL;
END $$;

-- Catches up for a moment with the backlogs that nobody chooses batches from. Gives whether changes are left.
CREATE FUNCTION forebay.catch_up_all() RETURNS boolean LANGUAGE plpgsql SET jit = off AS $$
DECLARE
    ends CONSTANT timestamptz := clock_timestamp() + interval '50 milliseconds';
    behind text;
BEGIN
    FOR behind IN SELECT queue FROM forebay.changes GROUP BY queue ORDER BY random() LOOP
        CONTINUE WHEN NOT pg_try_advisory_xact_lock(forebay.heads_lock(behind));
        LOOP
            IF clock_timestamp() > ends THEN
                RETURN true;
            END IF;
            EXIT WHEN forebay.catch_up(behind) IS NOT NULL;
        END LOOP;
    END LOOP;
    RETURN false;
END $$;

-- The heads of a priority whose turn has come, with what each may release. When a crowd of limits has run out at
-- once, those heads alternate with the others, which would otherwise wait for them all.
CREATE FUNCTION forebay.heads_in_turn(of_queue text, of_priority integer, free_from timestamptz, limited_from timestamptz,
                                      flushed_seq bigint, most integer)
RETURNS TABLE (group_id text, group_priority integer, turn bigint) LANGUAGE sql STABLE AS $$
    SELECT group_id, group_priority, turn
    FROM (VALUES (false, free_from, 'infinity'), (true, limited_from, now())) rounds (limited, from_due, to_due), LATERAL (
        SELECT *, row_number() OVER () AS place FROM (
            SELECT * FROM forebay.heads_from(of_queue, of_priority, limited, from_due) head
            WHERE due <= to_due AND (flushed_seq IS NULL OR EXISTS (
                SELECT FROM forebay.rows_from(of_queue, of_priority, head.group_id, head.group_priority, head.turn)
                WHERE seq <= flushed_seq OFFSET 0))
            LIMIT most) first_heads
    ) head
    ORDER BY CASE WHEN count(*) FILTER (WHERE limited) OVER () = most THEN place END, due
$$;

-- `round` is a row's place within its group, and `place` that of its group in the round.
CREATE TYPE forebay.candidate AS (
    seq bigint, turn bigint, arrived_at timestamptz, priority integer, group_id text COLLATE "C", allowance bigint,
    round integer, place integer, may_have_more boolean);

-- Gives max_rows rows of one priority, or all that may be released, in equal shares. What one group cannot use of its
-- share goes to the others. `stuck` are the heads that have turned out to be limited.
CREATE FUNCTION forebay.share_out(
    of_queue text, of_priority integer, free_from timestamptz, limited_from timestamptz, flushed_seq bigint,
    known_seq bigint, left_out bigint[], max_rows integer, limits jsonb,
    OUT candidates forebay.candidate[], OUT stuck forebay.group_change[], OUT is_cut_short boolean
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    most_heads CONSTANT integer := 500;
    head record;
    movable forebay.group_change[] := '{}';
    allowances bigint[] := '{}';
    unfinished integer[];
    more forebay.candidate[];
    shared integer := 0;
    share integer;
BEGIN
    candidates := '{}';
    stuck := '{}';
    FOR head IN
        SELECT (of_priority, group_id, group_priority, turn, 0)::forebay.group_change AS place,
               CASE WHEN limits IS NULL THEN 2147483647
                    ELSE (SELECT allowance FROM forebay.group_limit(of_queue, group_id, limits)) END AS allowance
        FROM (SELECT * FROM forebay.heads_in_turn(of_queue, of_priority, free_from, limited_from, flushed_seq, most_heads)
              LIMIT most_heads) due
    LOOP
        IF head.allowance = 0 THEN
            stuck := array_append(stuck, head.place);
        ELSE
            movable := array_append(movable, head.place);
            allowances := array_append(allowances, head.allowance);
            EXIT WHEN cardinality(movable) = max_rows;
        END IF;
    END LOOP;
    is_cut_short := cardinality(movable) + cardinality(stuck) = most_heads;

    unfinished := ARRAY(SELECT generate_series(1, cardinality(movable)));
    WHILE cardinality(candidates) < max_rows AND unfinished <> '{}' LOOP
        share := ceil((max_rows - cardinality(candidates))::numeric / cardinality(unfinished));
        SELECT array_agg((seq, turn, arrived_at, of_priority, group_id, allowance, round, place, may_have_more)::forebay.candidate),
               coalesce(array_agg(place) FILTER (WHERE may_have_more), '{}')
        INTO more, unfinished
        FROM (
            SELECT next_rows.*, one.group_id, allowance, place, round = shared + share AND round < allowance AS may_have_more
            FROM unnest(unfinished) place, LATERAL (SELECT (movable[place]).*, allowances[place] AS allowance OFFSET 0) one, LATERAL (
                SELECT *, shared + row_number() OVER () AS round FROM (
                    SELECT * FROM forebay.rows_from(of_queue, of_priority, one.group_id, one.group_priority, one.turn)
                    WHERE seq <= least(known_seq, flushed_seq) AND seq NOT IN (SELECT unnest(left_out))
                    OFFSET shared LIMIT least(share, allowance - shared)) next_rows
            ) next_rows
        ) shares;
        candidates := candidates || more;
        shared := shared + share;
    END LOOP;
END $$;

-- Gives a backlog's next rows in the order of release, or null if it must be called again.
--   flushed_seq    the last row that a pause lets through, if there is a pause
--   limits_digest  that of the configured limits, or null without groups. `new_limits` is needed only if it has changed
--   aging          {after, every, step, now}, with the times in milliseconds
CREATE FUNCTION forebay.choose_rows(
    of_queue text, flushed_seq bigint, left_out bigint[], max_rows integer, limits_digest text, new_limits text, aging bigint[]
) RETURNS bigint[]
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- With aging, the most urgent job can have any priority. The search covers this many priorities that can release
    -- a job, and those of the oldest rows.
    most_compared CONSTANT integer := 10;
    compared integer := 0;
    of_oldest integer[];
    known_seq bigint;
    limits jsonb;
    from_priority integer := 0;
    level record;
    one record;
    candidates forebay.candidate[] := '{}';
    stuck forebay.group_change[] := '{}';
BEGIN
    IF limits_digest IS DISTINCT FROM (SELECT digest FROM forebay.configured_limits WHERE queue = of_queue) THEN
        IF limits_digest IS NOT NULL AND new_limits IS NULL THEN
            RETURN NULL;
        END IF;
        PERFORM forebay.configure_limits(of_queue, limits_digest, new_limits::jsonb);
    END IF;
    known_seq := forebay.catch_up(of_queue);
    IF known_seq IS NULL THEN
        RETURN NULL;
    END IF;

    LOOP
        SELECT priority, min(first_due) FILTER (WHERE NOT is_limited) AS free_from,
               min(first_due) FILTER (WHERE is_limited) AS limited_from
        INTO level FROM forebay.rounds
        WHERE queue = of_queue AND priority >= from_priority AND (NOT is_limited OR first_due <= now())
        GROUP BY priority ORDER BY priority LIMIT 1;
        EXIT WHEN NOT FOUND;
        IF limits_digest IS NOT NULL THEN
            limits := coalesce(limits, forebay.limits_in_force(of_queue));
        END IF;
        SELECT * INTO one FROM forebay.share_out(
            of_queue, level.priority, level.free_from, level.limited_from, flushed_seq, known_seq, left_out,
            CASE WHEN aging IS NULL THEN max_rows - cardinality(candidates) ELSE max_rows END, limits);
        candidates := candidates || one.candidates;
        stuck := stuck || one.stuck;
        -- Heads behind the stuck ones go before any lower priority.
        EXIT WHEN (one.is_cut_short AND one.stuck <> '{}') OR cardinality(stuck) >= 500;
        EXIT WHEN aging IS NULL AND cardinality(candidates) >= max_rows;

        from_priority := level.priority + 1;
        compared := compared + least(1, cardinality(one.candidates));
        IF aging IS NOT NULL AND compared >= most_compared THEN
            IF of_oldest IS NULL THEN
                of_oldest := ARRAY(
                    SELECT DISTINCT priority FROM (
                        SELECT priority FROM forebay.outbox
                        WHERE queue = of_queue AND state = 'pending' AND seq >= (SELECT first_seq FROM forebay.bounds(of_queue))
                        ORDER BY seq LIMIT 500) oldest
                    ORDER BY priority LIMIT 2 * most_compared);
            END IF;
            SELECT min(priority) INTO from_priority FROM unnest(of_oldest) priority WHERE priority >= from_priority;
        END IF;
    END LOOP;

    IF stuck <> '{}' THEN
        PERFORM pg_advisory_xact_lock(forebay.heads_lock(of_queue));
        PERFORM forebay.place_heads(of_queue, stuck);
        IF candidates = '{}' THEN
            RETURN NULL;
        END IF;
    END IF;
    RETURN ARRAY(
        WITH aged AS (
            SELECT *, CASE WHEN priority > 1 AND overdue >= 0 THEN greatest(1, priority - aging[3] * (1 + overdue / aging[2]))
                           ELSE priority END AS urgency,
                   CASE WHEN limits_digest IS NOT NULL THEN round::bigint << 32 | place END AS in_turn
            FROM unnest(candidates), LATERAL (
                SELECT CASE WHEN aging IS NOT NULL THEN aging[4] - (extract(epoch FROM arrived_at) * 1000)::bigint - aging[1] END
                    AS overdue) waited
        ), counted AS (
            -- A group's limit covers all its priorities together.
            SELECT *, row_number() OVER (PARTITION BY group_id ORDER BY urgency, in_turn, turn) <= allowance AS is_allowed
            FROM aged
        )
        SELECT seq FROM counted
        -- The rows behind a group's last candidate have not been read, and may be as urgent.
        WHERE is_allowed AND urgency <= (
            SELECT coalesce(min(last_urgency), 2147483647) FROM (
                SELECT max(urgency) FILTER (WHERE may_have_more) AS last_urgency FROM counted GROUP BY priority, place
                HAVING max(round) = max(round) FILTER (WHERE may_have_more AND is_allowed)) unfinished)
        ORDER BY urgency, in_turn, turn LIMIT max_rows);
END $$;

-- Gives the first rows of a backlog without limits that are due by due_by, among the first max_searched.
CREATE FUNCTION forebay.ready_rows(of_queue text, flushed_seq bigint, due_by timestamptz, max_rows integer, max_searched integer)
RETURNS bigint[]
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    known_seq CONSTANT bigint := forebay.catch_up(of_queue);
BEGIN
    RETURN CASE WHEN known_seq IS NOT NULL THEN ARRAY(
        SELECT seq FROM (
            SELECT seq, release_at
            FROM (SELECT * FROM forebay.rounds WHERE queue = of_queue ORDER BY priority) round,
                 forebay.heads_from(of_queue, round.priority, round.is_limited, round.first_due) head,
                 forebay.rows_from(of_queue, head.priority, head.group_id, head.group_priority, head.turn)
            WHERE seq <= least(known_seq, flushed_seq) LIMIT max_searched
        ) searched
        WHERE release_at <= due_by LIMIT max_rows) END;
END $$;

-- The largest groups, and the largest of those that are limited. It reads each table once and joins none, so that its
-- plan is as good while the statistics know nothing of the groups.
CREATE FUNCTION forebay.summarize_groups(of_queue text, limits jsonb, most integer)
RETURNS TABLE (group_id text, pending bigint, is_limited boolean, all_groups bigint, limited_groups bigint)
LANGUAGE sql STABLE SET enable_sort = off SET jit = off SET max_parallel_workers_per_gather = 0 SET work_mem = '32MB' AS $$
    WITH sized AS MATERIALIZED (
        SELECT group_id, sum(pending) AS pending,
               (bool_or(is_held) OR sum(pending) + sum(released) > coalesce(
                   max(rate_max), (limits -> 'overrides' -> group_id ->> 0)::bigint, (SELECT (limits -> 'all' ->> 0)::bigint))
               ) IS TRUE AS is_limited
        FROM (
            SELECT group_id, 1 AS pending, 0 AS released, NULL::bigint AS rate_max, false AS is_held FROM forebay.outbox
            WHERE queue = of_queue AND state = 'pending' AND priority >= 0
            UNION ALL
            SELECT group_id, 0, jobs::integer, NULL, false FROM forebay.group_releases WHERE queue = of_queue AND counts_until > now()
            UNION ALL
            SELECT group_id, 0, 0, rate_max, held_until > now() FROM forebay.groups WHERE queue = of_queue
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
