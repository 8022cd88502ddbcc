-- Gives the places, from 1, of the idempotency windows that a row of the backlog $1 may yet be judged by. They have the
-- keys $3, the ends $4 and the lengths $5, give or take $6 milliseconds. A row without a skew gets $2.
-- Rows that wait in the order of their arrival need every window that has ended since the first of them came. Other
-- rows need only the windows of their own key. One statement sees both kinds, since a retry turns one into the other.
-- Redis keeps only the first 12 characters of a packed window's key. A row's key may end with a former one.
SELECT place::integer FROM unnest($3::text[], $4::bigint[], $5::bigint[]) WITH ORDINALITY windows (key, ends, length, place)
WHERE ends + $6 >= (SELECT forebay.first_arrival($1, $2))
   OR EXISTS (SELECT FROM (SELECT skew, state, release_at, arrived_at, dedup_until FROM forebay.outbox
                           WHERE left(dedup_key, 12) = left(key, 12) AND dedup_key IS NOT NULL
                           UNION ALL
                           SELECT skew, state, release_at, arrived_at, dedup_until FROM forebay.outbox
                           WHERE substr(dedup_key, 23, 12) = left(key, 12) AND length(dedup_key) = 44) of_key
              WHERE (state <> 'pending' OR release_at <> arrived_at)
                AND ends - coalesce(skew, $2) BETWEEN extract(epoch FROM arrived_at) * 1000 - $6::bigint
                    AND extract(epoch FROM dedup_until) * 1000 + $6
                        + greatest(length, extract(epoch FROM dedup_until - arrived_at) * 1000))
