-- Gives each backlog's counts, its first pending row with that row's age, whether it is paused, and how long ago its
-- rows were last known to be held by policy alone.
SELECT counts.queue, pending, parked, expired, head.seq AS head_seq,
       (extract(epoch FROM clock_timestamp() - head.stored_at) * 1000)::bigint AS head_age_millis, paused, scheduled,
       (extract(epoch FROM clock_timestamp()
           - coalesce((SELECT held_at FROM forebay.drains WHERE queue = counts.queue), 'epoch')) * 1000)::bigint AS held_millis_ago
FROM (
    SELECT queue, sum(pending)::bigint AS pending, sum(parked)::bigint AS parked, sum(expired)::bigint AS expired,
           sum(scheduled)::bigint AS scheduled, bool_or(paused) AS paused
    FROM (
        SELECT queue, pending, parked, expired, scheduled, false AS paused FROM forebay.outbox_counts
        UNION ALL
        SELECT queue, 0, 0, 0, 0, true FROM forebay.drains WHERE paused_after IS NOT NULL
    ) shards GROUP BY queue
) counts
LEFT JOIN LATERAL (
    SELECT seq, stored_at FROM forebay.outbox
    WHERE counts.pending > 0 AND queue = counts.queue AND state = 'pending'
      AND seq >= (SELECT first_seq FROM forebay.bounds(counts.queue))
    ORDER BY seq LIMIT 1
) head ON true
