-- Pauses the backlog $1 if $2, and otherwise resumes it.
INSERT INTO forebay.drains AS drain (queue, revision, paused_after) VALUES ($1, 1, CASE WHEN $2 THEN 0 END)
ON CONFLICT (queue) DO UPDATE SET revision = drain.revision + 1, paused_after = excluded.paused_after
