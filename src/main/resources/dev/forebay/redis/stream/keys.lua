-- A stream's keys. `KEYS.queue` is the stream of priority 0, and each other priority in use has one of its own.
-- @include streams
local OWN = 'forebay:' .. KEYS.queue .. ':'
local PRIORITIES, HTTP_GROUPS = OWN .. 'priorities', OWN .. 'groups'

local function stream_of(priority)
  return priority == '0' and KEYS.queue or KEYS.queue .. ':' .. priority
end

-- Returns the priorities as text, the most urgent first.
local function priorities_in_use()
  local priorities = redis.call('ZRANGE', PRIORITIES, 0, -1)
  table.insert(priorities, 1, '0')
  return priorities
end

local function total_length()
  local total = 0
  for _, priority in ipairs(priorities_in_use()) do
    total = total + redis.call('XLEN', stream_of(priority))
  end
  return total
end

local function groups_of(stream)
  return redis.call('EXISTS', stream) == 1 and read_groups(stream) or {}
end

local function first_unread(stream, group)
  return redis.call('XRANGE', stream, '(' .. group['last-delivered-id'], '+', 'COUNT', 1)[1]
end

local function create_group(stream, group, after)
  local result = redis.pcall('XGROUP', 'CREATE', stream, group, after, 'MKSTREAM')
  if result.err and not string.find(result.err, 'BUSYGROUP', 1, true) then
    error(result, 0)
  end
end

-- A group's own copies of the events that it has failed on: waiting out a backoff, ready again, and given up.
local function backoff_of(group)
  return OWN .. 'backoff:' .. group
end

local function retries_of(group, priority)
  return OWN .. 'retry:' .. group .. ':' .. priority
end

local function dead_letters_of(group)
  return OWN .. 'dead:' .. group
end

-- The events that erase.lua is searching for, which must not be copied meanwhile.
local ERASING = OWN .. 'erasing'

local function mark_of(id, timestamp)
  return redis.sha1hex(timestamp .. ':' .. id)
end

local function is_being_erased(event)
  local exact, any = unpack(redis.call('HMGET', ERASING, mark_of(event.id, event.timestamp), mark_of(event.id, '')))
  return exact or any
end

local function add_retry(group, priority, event, attempts)
  if is_being_erased(event) then
    return
  end
  local stream = retries_of(group, priority)
  create_group(stream, group, '0')
  redis.call('XADD', stream, '*', 'id', event.id, 'name', event.name, 'data', event.data, 'timestamp', event.timestamp,
    'attempts', attempts)
end
