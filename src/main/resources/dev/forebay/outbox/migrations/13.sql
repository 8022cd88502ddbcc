-- Who changed what.
CREATE TABLE forebay.audit (
    -- The request's id: a version 7 UUID, which has its time.
    ref    uuid    PRIMARY KEY,
    -- Of the record as text, so that a page can be cut without reading it.
    size   integer NOT NULL,
    record jsonb   NOT NULL
);
-- A search by user, action, queue or id.
CREATE INDEX audit_by_content ON forebay.audit USING gin (record jsonb_path_ops) WITH (gin_pending_list_limit = 256);

-- A gateway's role may have been given its rights table by table.
DO $$
DECLARE
    given record;
BEGIN
    FOR given IN SELECT grantee, privilege_type FROM pg_class, aclexplode(relacl)
                 WHERE oid = 'forebay.drains'::regclass AND privilege_type IN ('SELECT', 'INSERT', 'UPDATE', 'DELETE') LOOP
        EXECUTE format('GRANT %s ON forebay.audit TO %s',
                       given.privilege_type, CASE given.grantee WHEN 0 THEN 'PUBLIC' ELSE given.grantee::regrole::text END);
    END LOOP;
END $$;
