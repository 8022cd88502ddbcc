-- Closes a temporary queue to late writes, and returns the ways to take up to `limit` jobs out of it.
-- @include bullmq/parts
local function closing(base, closed_key)
  -- This is far longer than a gateway may go on believing that the queue is open.
  local CLOSED_FOR_MILLIS = 86400000
  local OWN_KEYS = {
    'meta', 'events', 'marker', 'id', 'pc', 'stalled', 'stalled-check', 'limiter', 'repeat',
    'metrics:completed', 'metrics:completed:data', 'metrics:failed', 'metrics:failed:data',
  }
  local queue, room = {}, tonumber(ARGV.limit)

  -- After a delete, a full Redis lets the script write. Moving a job takes next to no memory.
  redis.call('DEL', KEYS.absent)
  redis.call('SET', closed_key, '', 'PX', CLOSED_FOR_MILLIS)

  function queue.each_in_list(name, action)
    for _, id in ipairs(room > 0 and redis.call('RPOP', base .. name, room) or {}) do
      action(id)
      room = room - 1
    end
  end

  function queue.each_in_set(name, action)
    local found = room > 0 and redis.call('ZPOPMIN', base .. name, room) or {}
    for at = 1, #found, 2 do
      action(found[at], tonumber(found[at + 1]))
      room = room - 1
    end
  end

  function queue.delete(id)
    delete_with_parts(base .. id)
  end

  -- Deletes the completed jobs, and then the queue. Returns whether jobs may remain.
  function queue.finish()
    queue.each_in_set('completed', queue.delete)
    if room <= 0 then
      return true
    end
    for _, name in ipairs(OWN_KEYS) do
      redis.call('DEL', base .. name)
    end
    redis.call('DEL', 'forebay:' .. base .. 'leases')
    return false
  end

  return queue
end
