-- Gives the latest gaps with one of the reasons $4 that may concern the source $1 between the epoch milliseconds $2 and $3.
SELECT id, source, reason, (extract(epoch FROM since) * 1000)::bigint AS since, (extract(epoch FROM until) * 1000)::bigint AS until, count
FROM forebay.history_gaps gap
WHERE ($1::text IS NULL OR source IS NULL OR source = $1) AND reason = ANY ($4::text[]) AND expires_at > now()
  AND (count IS NOT NULL OR heard_at < now() - interval '5 seconds')
  AND (until IS NULL OR until >= to_timestamp($2::bigint / 1000::float8)) AND gap.since < to_timestamp($3::bigint / 1000::float8)
ORDER BY reason LIKE 'refusals%', gap.since DESC LIMIT 100
