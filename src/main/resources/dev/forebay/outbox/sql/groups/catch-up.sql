-- Reads changes for a moment, and says whether more are left. It need not wait for the disk, as in select-batch.sql.
SELECT forebay.catch_up_all() AS has_more, set_config('synchronous_commit', 'off', true)
