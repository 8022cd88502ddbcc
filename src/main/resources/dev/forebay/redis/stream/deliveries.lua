-- What leasing and settling share. An event comes from its priority's stream, or as a retry from the group's own.
-- @include stream/group

-- What this call has done, for the metrics.
local tally = { processed = 0, failed = 0, retried = 0, dead_lettered = 0, reclaimed = 0 }

local function count(what)
  tally[what] = tally[what] + 1
end

local function with_tally(name, value)
  local counts = {}
  for what, times in pairs(tally) do
    if times > 0 then
      counts[#counts + 1] = what
      counts[#counts + 1] = times
    end
  end
  return { name, value, 'tally', counts }
end

local function source(priority, is_retry)
  local stream = is_retry and retries_of(group, priority) or stream_of(priority)
  return { priority = priority, is_retry = is_retry, stream = stream }
end

local function attempt_of(from, event, deliveries)
  return deliveries + (from.is_retry and tonumber(event.attempts) or 0)
end

local function finish(from, entry_id)
  redis.call('XACK', from.stream, group, entry_id)
  if from.is_retry then
    redis.call('XDEL', from.stream, entry_id)
  end
end

local function add_dead_letter(from, event, attempts, cause)
  if is_being_erased(event) then
    return
  end
  redis.call('XADD', dead_letters_of(group), '*', 'id', event.id, 'name', event.name, 'data', event.data,
    'timestamp', event.timestamp, 'priority', from.priority, 'attempts', attempts, 'error', cause)
  count('dead_lettered')
end
