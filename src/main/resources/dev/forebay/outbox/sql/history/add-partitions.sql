SELECT forebay.add_history_partition(drop_at)::text FROM unnest($1::bigint[]) drop_at
