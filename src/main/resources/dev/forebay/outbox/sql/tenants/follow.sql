-- Gives, as of one moment: the log's head; up to $4 changes after the revision $3, each with what its tenant has now;
-- and up to $4 tenants after the source $5 and the name $6, unless those are null.
--
-- The reader last saw the head $1 with the stamp $2. It can go on only if that is still part of the log. A stamp also
-- has the version of the trigger, which a restore creates or enables only once it has loaded the rows without it.
WITH version AS (
    SELECT xmin::text AS number FROM pg_trigger WHERE tgrelid = 'forebay.tenants'::regclass AND tgname = 'note_inserted' AND tgenabled <> 'D'
), head AS (
    SELECT revision, id::text || version.number AS stamp,
           EXISTS (SELECT FROM forebay.tenant_changes seen WHERE seen.revision = $1::bigint AND seen.id::text || version.number = $2::text)
               AND EXISTS (SELECT FROM forebay.tenant_changes WHERE revision = $3::bigint) AS follows
    FROM (SELECT revision, id FROM forebay.tenant_changes ORDER BY revision DESC LIMIT 1) latest, version
)
SELECT 'head' AS kind, revision, stamp, follows, NULL AS source, NULL AS name, NULL::bytea AS secrets FROM head
UNION ALL
SELECT 'change', revision, NULL, NULL, source, name,
       (SELECT secrets FROM forebay.tenants WHERE source = change.source AND name = change.name)
FROM forebay.tenant_changes change WHERE revision > $3 AND revision <= $3 + $4::integer AND (SELECT follows FROM head)
UNION ALL
SELECT 'tenant', row_number() OVER (ORDER BY source, name), NULL, NULL, source, name, secrets FROM (
    SELECT source, name, secrets FROM forebay.tenants
    WHERE $5::text IS NOT NULL AND (source, name) > ($5, $6::text) AND (SELECT follows FROM head) ORDER BY source, name LIMIT $4
) page
ORDER BY kind, revision
