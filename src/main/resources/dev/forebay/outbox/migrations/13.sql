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

SELECT forebay.extend_rights('forebay.audit');
