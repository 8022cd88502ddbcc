-- Gives the $3 largest groups of the backlog $1, and the $3 largest of those that may release nothing now.
-- $2 has the configured limits.
SELECT * FROM forebay.summarize_groups($1, $2::text::jsonb, $3)
