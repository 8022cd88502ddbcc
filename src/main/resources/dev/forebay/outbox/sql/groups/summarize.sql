-- Gives the $3 largest groups of the backlog $1, the $3 largest of those that a hold or their rate keeps back, and as
-- many that a failed job holds. $2 has the configured limits.
SELECT * FROM forebay.describe_groups($1, $2::text::jsonb, $3)
