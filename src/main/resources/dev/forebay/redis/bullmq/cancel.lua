-- Removes a job that no worker has taken. Returns `cancelled`, or what stands in the way.
-- @include on-time, bullmq/state, bullmq/deduplication
local found = state()
if not found then
  return 'not_found'
end
if found ~= 'waiting' and found ~= 'delayed' and found ~= 'prioritized' then
  return found
end
local dedup_id, parent, scheduler = unpack(redis.call('HMGET', key, 'deid', 'parentKey', 'rjk'))
if parent or scheduler or redis.call('EXISTS', key .. ':dependencies', key .. ':processed') > 0 then
  return 'linked'
end

local previous = found
if found ~= 'waiting' then
  redis.call('ZREM', base .. found, id)
elseif redis.call('LREM', base .. 'wait', 1, id) == 1 then
  previous = 'wait'
else
  previous = redis.call('LREM', base .. 'paused', 1, id) == 1 and 'paused' or 'unknown'
end
redis.call('DEL', key, key .. ':logs')
local dedup = dedup_id and deduplication_keys(base, dedup_id)
if dedup and redis.call('GET', dedup.owner) == id then
  redis.call('DEL', dedup.owner, dedup.follow_up)
end
if dedup and redis.call('HGET', dedup.late, 'owner') == id then
  redis.call('DEL', dedup.late)
end
local max_events = redis.call('HGET', base .. 'meta', 'opts.maxLenEvents') or 10000
redis.call('XADD', base .. 'events', 'MAXLEN', '~', max_events, '*', 'event', 'removed', 'jobId', id, 'prev', previous)
return 'cancelled'
