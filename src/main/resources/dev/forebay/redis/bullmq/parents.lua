-- What joins the jobs of a flow, which may be in any of the server's queues.
-- @include bullmq/layout
local opened = {}

-- Returns the queue whose keys all start with `base`, or nothing and an error's text.
local function queue_at(base)
  if not opened[base] then
    local queue = bull_queue(base)
    local fault = queue.open()
    if fault then
      return nil, fault
    end
    opened[base] = queue
  end
  return opened[base]
end

local function close_queues(have_new_events)
  for _, queue in pairs(opened) do
    queue.close(have_new_events)
  end
  opened = {}
end

-- Lets a parent run, if it waits for its children. Its delay counts from now, and without a priority it goes first.
local function release_parent(base, id)
  local queue = queue_at(base)
  if not queue or not redis.call('ZSCORE', base .. 'waiting-children', id) then
    return
  end
  local priority, delay = unpack(redis.call('HMGET', base .. id, 'priority', 'delay'))
  if (tonumber(delay) or 0) > 0 then
    queue.place_delayed(id, now + delay)
    queue.emit('delayed', id, 'delay', now + delay)
  else
    queue.place_ready(id, tonumber(priority) or 0, true)
    queue.emit('waiting', id, 'prev', 'waiting-children')
  end
  redis.call('ZREM', base .. 'waiting-children', id)
end

local function release_if_childless(base, id)
  if redis.call('EXISTS', base .. id .. ':dependencies') == 0 then
    release_parent(base, id)
  end
end
