-- Returns the job's state and its JSON, or nothing.
-- @include redisq/jobs
local found = state_of(ARGV.id)
return found and { 'state', found, 'job', redis.call('HGET', policy.job, ARGV.id) }
