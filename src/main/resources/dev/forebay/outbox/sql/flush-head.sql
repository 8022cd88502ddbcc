-- Gives the first pending row up to $2 in the backlog $1, and a number that rises with each job replayed.
SELECT (SELECT seq FROM forebay.outbox
        WHERE queue = $1 AND state = 'pending' AND seq BETWEEN (SELECT first_seq FROM forebay.bounds($1)) AND $2
        ORDER BY seq LIMIT 1) AS first_seq, requeued
FROM forebay.drains WHERE queue = $1
