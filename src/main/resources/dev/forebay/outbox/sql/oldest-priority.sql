-- Gives the priorities of the $2 oldest pending rows of the backlog $1.
SELECT DISTINCT priority FROM (
    SELECT priority FROM forebay.outbox WHERE queue = $1 AND state = 'pending' ORDER BY seq LIMIT (SELECT $2::integer)
) oldest
