-- Removes whatever has had its time.
WITH gaps AS (
    DELETE FROM forebay.history_gaps WHERE expires_at < now()
), erasures AS (
    DELETE FROM forebay.history_erasures WHERE erased_at < now() - interval '30 days'
)
SELECT forebay.drop_history_partitions()::text
