-- Deletes the releases that no longer count against a limit, and the groups with neither a rate nor a hold.
WITH releases AS (
    DELETE FROM forebay.group_releases WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM forebay.group_releases WHERE counts_until < now() LIMIT 200000 FOR UPDATE SKIP LOCKED))
)
DELETE FROM forebay.groups WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM forebay.groups WHERE rate_max IS NULL AND held_until < now() FOR UPDATE SKIP LOCKED))
