-- The ways to make a job ready that a queue already has.
-- @include bullmq/layout

-- If the job was not ready before, `previous` is the state that it was in.
local function make_ready(queue, id, previous, ahead)
  queue.place_ready(id, tonumber(redis.call('HGET', queue.base .. id, 'priority')) or 0, false, ahead)
  if previous then
    queue.emit('waiting', id, 'prev', previous)
  end
end

-- Returns false for a flow's child, unless that is to count as unfinished for its parent again.
local function retry(queue, id, also_child)
  local key = queue.base .. id
  local parent = redis.call('HGET', key, 'parentKey')
  if parent and not also_child then
    return false
  elseif parent
    and redis.call('ZREM', parent .. ':unsuccessful', key) + redis.call('HDEL', parent .. ':failed', key) > 0 then
    redis.call('SADD', parent .. ':dependencies', key)
  end
  make_ready(queue, id, 'failed')
  redis.call('ZREM', queue.base .. 'failed', id)
  redis.call('HDEL', key, 'finishedOn', 'processedOn', 'failedReason')
  return true
end
