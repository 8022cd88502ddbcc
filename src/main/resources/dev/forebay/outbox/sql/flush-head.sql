-- Gives the first pending row up to $2 in the backlog $1, and a number that rises with each job replayed.
SELECT (SELECT min(seq) FROM forebay.outbox WHERE queue = $1 AND state = 'pending' AND seq <= $2) AS first_seq, requeued
FROM forebay.drains WHERE queue = $1
