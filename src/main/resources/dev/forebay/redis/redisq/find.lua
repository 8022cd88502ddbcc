-- Returns the job's state and its JSON, or nothing.
-- @include redisq/state
local found = state()
return found and { 'state', found, 'job', redis.call('HGET', policy.job, id) }
