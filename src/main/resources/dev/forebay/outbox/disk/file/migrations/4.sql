-- Who changed what.
CREATE TABLE audit (
    -- The request's id: a version 7 UUID, which has its time.
    ref    TEXT    NOT NULL PRIMARY KEY,
    -- About what the row takes in the file.
    size   INTEGER NOT NULL,
    record TEXT    NOT NULL
) STRICT;

-- The sum of those sizes, which must leave the jobs their room.
CREATE TABLE audit_size (bytes INTEGER NOT NULL) STRICT;
INSERT INTO audit_size VALUES (0);
CREATE TRIGGER audit_grows AFTER INSERT ON audit BEGIN UPDATE audit_size SET bytes = bytes + new.size; END;
CREATE TRIGGER audit_shrinks AFTER DELETE ON audit BEGIN UPDATE audit_size SET bytes = bytes - old.size; END;
