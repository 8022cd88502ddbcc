-- Pauses the backlog $1 again after a flush up to the row $2, unless a later flush has moved the pause on.
UPDATE forebay.drains SET revision = revision + 1, paused_after = 0 WHERE queue = $1 AND paused_after = $2
