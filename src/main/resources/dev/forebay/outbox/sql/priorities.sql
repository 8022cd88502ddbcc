-- Gives the $2 most urgent priorities that have pending rows in the backlog $1.
SELECT forebay.priorities($1, $2) AS priorities
