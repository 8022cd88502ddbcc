-- Adds the jobs $7 to the events ($1, $2, $3), and gives those that have been recovered the outcome $4, the id $5 and the
-- type $6. Their chunks are no longer evicted. It gives the events that are still there.
WITH noted AS (
    UPDATE forebay.history_events event
    SET outcome = coalesce(given.outcome, event.outcome), id = coalesce(given.id, event.id), type = coalesce(given.type, event.type),
        jobs = event.jobs || given.jobs
    FROM unnest($1::bigint[], $2::uuid[], $3::integer[], $4::text[], $5::text[], $6::text[], $7::text[])
        given (drop_at, request, part, outcome, id, type, jobs)
    WHERE (event.drop_at, event.request, event.part) = (given.drop_at, given.request, given.part) AND event.drop_at = ANY ($1)
    RETURNING event.request, event.part, event.chunk, given.outcome
), spared AS (
    UPDATE forebay.history_chunks SET refused_at = NULL
    WHERE refused_at IS NOT NULL AND drop_at = ANY ($1) AND id = ANY (ARRAY(SELECT chunk FROM noted WHERE outcome IS NOT NULL))
)
SELECT request, part FROM noted
