-- Gives the backlogs with rows or a pause, whether any row is pending, and when the first scheduled one is due.
SELECT queue, pending > 0 AS has_pending,
       (SELECT release_at FROM forebay.outbox
        WHERE scheduled > 0 AND queue = counts.queue AND state = 'scheduled'
          AND release_at >= (SELECT first_due FROM forebay.bounds(counts.queue))
        ORDER BY release_at LIMIT 1) AS first_due
FROM (
    SELECT queue, sum(pending) AS pending, sum(scheduled) AS scheduled, sum(other) AS other FROM (
        SELECT queue, pending, scheduled, parked + expired AS other FROM forebay.outbox_counts
        UNION ALL
        SELECT queue, 0, 0, 1 FROM forebay.drains WHERE paused_after IS NOT NULL
    ) shards GROUP BY queue
) counts
WHERE pending > 0 OR scheduled > 0 OR other > 0
