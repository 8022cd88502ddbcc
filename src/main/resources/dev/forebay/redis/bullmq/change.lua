-- Changes a job's priority, promotes it or retries it, as `kind` says. See Change.java for the results.
-- @include on-time, open, bullmq/state, bullmq/readying
local kind, priority, lifo = ARGV.kind, ARGV.priority, ARGV.lifo == 'true'

local found = state()
if not found then
  return 'not_found'
end
local queue = bull_queue(base)

return open_and(queue, function()
  if kind == 'priority' then
    redis.call('HSET', key, 'priority', priority)
    local was_ready = redis.call('ZREM', base .. 'prioritized', id) == 1 or (found == 'waiting'
      and (redis.call('LREM', base .. 'wait', 1, id) == 1 or redis.call('LREM', base .. 'paused', 1, id) == 1))
    if was_ready then
      make_ready(queue, id, nil, lifo)
    end
  elseif kind == 'promote' and found == 'delayed' then
    make_ready(queue, id, found)
    redis.call('ZREM', base .. 'delayed', id)
    redis.call('HSET', key, 'delay', 0)
  elseif kind == 'promote' or found ~= 'failed' then
    return 'wrong_state'
  elseif not retry(queue, id, kind == 'retry_child') then
    return 'linked'
  end
  queue.close()
  return 'changed'
end)
