-- Makes a real commit. A statement that writes nothing also succeeds on a full disk, or without its synchronous
-- standby.
INSERT INTO forebay.drains AS drain (queue) VALUES ('') ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1
