-- Gives the first rows of each group that may release any, going round the groups of one priority.
SELECT * FROM forebay.group_heads(
    of_queue => $1, of_priority => $2, after_group => $3, last_seq => $4, max_rows => $5, limits => $6::text::jsonb)
