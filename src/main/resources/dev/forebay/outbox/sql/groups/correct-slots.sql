-- Stores what Redis has said of the groups $3 of the backlog $1, and deletes those without a slot. It leaves a row that
-- is no longer at its address in $2, since whoever has changed it may have heard from Redis later.
WITH unchanged AS MATERIALIZED (
    SELECT ctid AS address, group_id, array_position($2::text[]::tid[], ctid) AS place, job_id IS NOT NULL AS had_slots
    FROM forebay.group_slots WHERE ctid = ANY ($2::text[]::tid[]) AND queue IS NOT DISTINCT FROM $1 FOR UPDATE SKIP LOCKED
), told AS MATERIALIZED (
    SELECT address, group_id, had_slots, ($4::integer[])[place] AS unfinished, ($5::text[])[place] AS job_id,
           ($6::boolean[])[place] AS has_failed
    FROM unchanged WHERE group_id = ($3::text[])[place]
), deleted AS (
    DELETE FROM forebay.group_slots WHERE ctid = ANY (ARRAY(SELECT address FROM told WHERE job_id IS NULL))
), updated AS (
    UPDATE forebay.group_slots SET (unfinished, job_id, has_failed) = (
        SELECT unfinished, job_id, has_failed FROM told WHERE told.group_id = group_slots.group_id)
    WHERE ctid = ANY (ARRAY(SELECT address FROM told WHERE job_id IS NOT NULL))
), news AS (
    INSERT INTO forebay.news (queue) SELECT $1 WHERE EXISTS (SELECT FROM told WHERE had_slots)
)
SELECT forebay.note_groups($1, ARRAY(SELECT group_id FROM told WHERE had_slots)), set_config('synchronous_commit', 'off', true)
