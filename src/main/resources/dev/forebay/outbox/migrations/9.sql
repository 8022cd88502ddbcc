-- History. An event is a small row, and its content is an element of a chunk, so that Postgres compresses many together.
-- Both are partitioned by `drop_at`, the epoch second from which a partition has nothing left to keep.
CREATE TABLE forebay.history_events (
    drop_at    bigint      NOT NULL,
    expires_at timestamptz NOT NULL,
    -- A version 7 UUID, which has the time of arrival.
    request    uuid        NOT NULL,
    chunk      uuid        NOT NULL,
    -- The event's index in a batch, or -1.
    part       integer     NOT NULL,
    -- Its subscript in the chunk.
    place      integer     NOT NULL,
    -- Of the body, and null if that is not kept.
    bytes      integer,
    -- Of all its content.
    size       integer     NOT NULL,
    is_topic   boolean     NOT NULL,
    source     text        COLLATE "C" NOT NULL,
    tenant     text        COLLATE "C",
    id         text        COLLATE "C",
    type       text        COLLATE "C",
    outcome    text        COLLATE "C" NOT NULL,
    refusal    text,
    -- One JSON object to a line.
    jobs       text        NOT NULL,
    PRIMARY KEY (request, part, drop_at)
) PARTITION BY LIST (drop_at);
-- A lookup by id. Ids come in any order, and a hash keeps the pages that they touch few.
CREATE INDEX history_by_id ON forebay.history_events (hashtextextended(id, 0)) WHERE id IS NOT NULL;
-- A search for a quiet source, or a rare outcome, among busy ones.
CREATE INDEX history_by_source ON forebay.history_events (source, request, part);
CREATE INDEX history_by_outcome ON forebay.history_events (outcome, request, part) WHERE outcome <> 'accepted';

CREATE TABLE forebay.history_chunks (
    drop_at       bigint  NOT NULL,
    id            uuid    NOT NULL,
    first_request uuid    NOT NULL,
    last_request  uuid    NOT NULL,
    size          integer NOT NULL,
    -- Set if it has only requests that were turned away, and so may be evicted. It is empty for unknown sources.
    refused_at    text    COLLATE "C",
    -- Each is JSON, and null once its event is erased.
    heads         bytea[] NOT NULL,
    bodies        bytea[] NOT NULL,
    PRIMARY KEY (id, drop_at)
) PARTITION BY LIST (drop_at);
-- Analysing them would decompress and hash every body. Each partition needs the same.
ALTER TABLE forebay.history_chunks ALTER COLUMN heads SET STATISTICS 0, ALTER COLUMN bodies SET STATISTICS 0;
-- Summing and evicting the refusals.
CREATE INDEX history_refusals ON forebay.history_chunks (refused_at, first_request) INCLUDE (size) WHERE refused_at IS NOT NULL;

DO $$
BEGIN
    ALTER TABLE forebay.history_chunks ALTER COLUMN heads SET COMPRESSION lz4, ALTER COLUMN bodies SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    -- This build has only pglz, which is slower.
    NULL;
END $$;

-- What history lacks. A running gateway has a row without a count, which becomes a gap once that gateway falls silent.
CREATE TABLE forebay.history_gaps (
    id         uuid        PRIMARY KEY,
    source     text,
    reason     text        NOT NULL,
    since      timestamptz NOT NULL,
    until      timestamptz,
    count      bigint,
    -- Up to when the gateway had written all that it took, on the database's clock.
    heard_at   timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);

-- The jobs of erased events that are yet to be removed.
CREATE TABLE forebay.history_erasures (
    queue      text        NOT NULL,
    job_id     text        NOT NULL,
    -- In epoch milliseconds, as is the job's timestamp.
    arrived_at bigint      NOT NULL,
    timestamp  bigint,
    erased_at  timestamptz NOT NULL DEFAULT now(),
    tried_at   timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (queue, job_id, arrived_at)
);

-- Gives the first events between two refs. It walks an index in order, or with an id reads that one's, also while the
-- statistics still say that a partition is empty.
CREATE FUNCTION forebay.scan_history(source text, id text, outcome text, above uuid, above_part integer, below uuid,
                                     below_part integer, oldest_first boolean, most integer)
RETURNS SETOF forebay.history_events
LANGUAGE plpgsql STABLE SET enable_sort = off SET enable_seqscan = off SET jit = off SET max_parallel_workers_per_gather = 0 AS $$
BEGIN
    RETURN QUERY EXECUTE format(
        'SELECT * FROM (SELECT * FROM forebay.history_events %s) events '
        'WHERE ($1 IS NULL OR source = $1) AND ($3 IS NULL OR outcome = $3) AND expires_at > now() '
        '  AND (request, part) > ($4, $5) AND (request, part) < ($6, $7) ORDER BY request %2$s, part %2$s LIMIT $8',
        CASE WHEN id IS NOT NULL THEN 'WHERE hashtextextended(id, 0) = hashtextextended($2, 0) AND id = $2 OFFSET 0' END,
        CASE WHEN oldest_first THEN 'ASC' ELSE 'DESC' END)
    USING source, id, outcome, above, above_part, below, below_part, most;
END $$;

-- These two run as their owner, since a gateway's role need not own the tables.
CREATE FUNCTION forebay.add_history_partition(drop_at bigint) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '2s' AS $$
DECLARE
    parent text;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('history partitions'));
    FOREACH parent IN ARRAY ARRAY['history_chunks', 'history_events'] LOOP
        IF to_regclass(format('forebay.%I', parent || '_' || drop_at)) IS NULL THEN
            -- Unlike PARTITION OF, attaching waits for no reader.
            EXECUTE format('CREATE TABLE forebay.%1$I (LIKE forebay.%2$I INCLUDING ALL) WITH (vacuum_truncate = false, '
                           'autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 10); '
                           'ALTER TABLE forebay.%2$I ATTACH PARTITION forebay.%1$I FOR VALUES IN (%3$s)',
                           parent || '_' || drop_at, parent, drop_at);
            IF parent = 'history_chunks' THEN
                EXECUTE format('ALTER TABLE forebay.%I ALTER COLUMN heads SET STATISTICS 0, ALTER COLUMN bodies SET STATISTICS 0',
                               parent || '_' || drop_at);
            END IF;
        END IF;
    END LOOP;
END $$;

-- Writers queue up behind its lock, so it soon gives way to a long reader such as pg_dump.
CREATE FUNCTION forebay.drop_history_partitions() RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET lock_timeout = '200ms' AS $$
DECLARE
    due text;
BEGIN
    IF pg_try_advisory_xact_lock(hashtext('history partitions')) THEN
        FOR due IN SELECT relname FROM pg_inherits JOIN pg_class ON oid = inhrelid
                   WHERE inhparent IN ('forebay.history_chunks'::regclass, 'forebay.history_events'::regclass)
                     AND substring(relname FROM '[0-9]+$')::bigint <= extract(epoch FROM now()) ORDER BY relname LOOP
            EXECUTE format('DROP TABLE forebay.%I', due);
        END LOOP;
    END IF;
EXCEPTION WHEN lock_not_available THEN
    NULL;
END $$;

-- A gateway's role may have been given its rights table by table.
DO $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT grantee, privilege_type FROM pg_class, aclexplode(relacl)
                 WHERE oid = 'forebay.drains'::regclass AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE') LOOP
        EXECUTE format('GRANT %s ON forebay.history_events, forebay.history_chunks, forebay.history_gaps, forebay.history_erasures TO %s',
                       given.privilege_type, CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
    END LOOP;
END $$;
