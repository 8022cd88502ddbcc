-- Counts the pending rows in the $2 most urgent priorities of each of the backlogs $1.
SELECT * FROM forebay.count_priorities($1, $2)
