-- Removes a job that no worker has taken.
-- @include on-time, redisq/jobs
local found = state_of(ARGV.id)
if not found then
  return 'not_found'
elseif found == 'active' then
  return found
end
delete_job(ARGV.id, redis.call('HGET', policy.job, ARGV.id))
return 'cancelled'
