-- Says what has become of the rows up to $2 in the backlog $1 since the time $3.
SELECT requeued, duplicates, kept.parked, kept.expired,
       (SELECT count(*) FROM forebay.outbox WHERE queue = $1 AND state = 'pending' AND seq <= $2) AS waiting
FROM forebay.drains, (
    SELECT count(*) FILTER (WHERE state = 'parked') AS parked, count(*) FILTER (WHERE state = 'expired') AS expired
    FROM forebay.outbox WHERE queue = $1 AND state IN ('parked', 'expired') AND seq <= $2 AND stored_at >= $3
) kept
WHERE queue = $1
