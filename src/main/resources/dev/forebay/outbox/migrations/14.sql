ALTER TABLE forebay.splits
    -- The user or the client that opened it. A split from an earlier release has none.
    ADD COLUMN owner         text,
    ADD COLUMN is_of_client  boolean NOT NULL DEFAULT false,
    -- A mirror's conditions. Its `filter` matches nothing, so a gateway of an earlier release diverts no job to it.
    ADD COLUMN mirror_filter text;
