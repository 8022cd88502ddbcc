-- Gives those of the chunks $2 in the partitions $1 that are still there.
SELECT id FROM forebay.history_chunks WHERE drop_at = ANY ($1::bigint[]) AND id = ANY ($2::uuid[])
