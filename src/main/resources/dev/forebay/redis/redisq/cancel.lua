-- Removes a job that no worker has taken. A stream entry that Forebay did not add stays, and the worker that reads it
-- drops it.
-- @include on-time, redisq/state
local found = state()
if not found then
  return 'not_found'
elseif found == 'active' then
  return found
end
-- The stream's entry goes too, or it would run a later job with this id. The job's JSON ends with the entry's id.
local tail = string.sub(redis.call('HGET', policy.job, id), -100)
local entry = string.match(tail, ',"entry":"(%d+%-%d+)"}$')
local priority = string.match(tail, '"priority":(%d+),"entry":"[%d-]+"}$')
if entry then
  redis.call('XDEL', priority and KEYS.queue .. ':' .. priority or KEYS.queue, entry)
end
redis.call('HDEL', policy.job, id)
redis.call('ZREM', policy.delay, id)
return 'cancelled'
