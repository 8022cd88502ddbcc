-- Stores what Redis has said of the groups $3 of the backlog $1, and deletes those without a slot. It leaves a row that
-- is no longer at its address in $2, since whoever has changed it may have heard from Redis later.
WITH told AS MATERIALIZED (
    SELECT given.*, had_slots
    FROM unnest($2::text[]::tid[], $3::text[], $4::integer[], $5::text[], $6::boolean[])
         given (address, group_id, unfinished, job_id, has_failed), LATERAL (
        SELECT job_id IS NOT NULL AS had_slots FROM forebay.group_slots
        WHERE ctid = address AND queue || '' = $1 AND group_id || '' = given.group_id FOR UPDATE SKIP LOCKED) unchanged
), deleted AS (
    DELETE FROM forebay.group_slots WHERE ctid = ANY (ARRAY(SELECT address FROM told WHERE job_id IS NULL))
), updated AS (
    INSERT INTO forebay.group_slots SELECT $1, group_id, unfinished, job_id, has_failed FROM told WHERE job_id IS NOT NULL
    ON CONFLICT (queue, group_id) DO UPDATE
    SET unfinished = excluded.unfinished, job_id = excluded.job_id, has_failed = excluded.has_failed
), news AS (
    INSERT INTO forebay.news (queue) SELECT $1 WHERE EXISTS (SELECT FROM told WHERE had_slots)
)
SELECT forebay.note_groups($1, ARRAY(SELECT group_id FROM told WHERE had_slots)), set_config('synchronous_commit', 'off', true)
