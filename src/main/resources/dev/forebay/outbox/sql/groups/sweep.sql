-- Deletes the releases that no longer count against a limit, the heads that have long been without rows, and the
-- groups with neither a limit nor a hold.
WITH releases AS (
    DELETE FROM forebay.group_releases WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM forebay.group_releases WHERE counts_until < now() LIMIT 200000 FOR UPDATE SKIP LOCKED))
), heads AS (
    DELETE FROM forebay.heads WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM forebay.heads WHERE due IS NULL AND written_at < now() - interval '1 minute'
        LIMIT 200000 FOR UPDATE SKIP LOCKED))
)
DELETE FROM forebay.groups WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM forebay.groups WHERE rate_max IS NULL AND concurrency IS NULL AND held_until < now()
    FOR UPDATE SKIP LOCKED))
