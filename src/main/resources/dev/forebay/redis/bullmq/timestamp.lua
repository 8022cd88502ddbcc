-- Returns the job's timestamp, which is empty if it has none, or nothing if there is no such job.
-- @include bullmq/state
return state() and (redis.call('HGET', key, 'timestamp') or '')
