-- One consumer group, as the scripts of the HTTP API see it.
-- @include on-time, stream/keys
local group = ARGV.group
local MOST_GROUPS = 100
local NO_GROUP = redis.error_reply('NOGROUP there is no such consumer group')
local TOO_MANY_GROUPS = redis.error_reply('TOOMANYGROUPS a stream has at most ' .. MOST_GROUPS .. ' consumer groups')
-- A receipt tells one lease from the next, so all consumers can share one name in Redis.
local CONSUMER = 'forebay'

local function is_known()
  return redis.call('HEXISTS', HTTP_GROUPS, group) == 1
end

-- Creates the group, to read on from the entry `after`. Returns false if the stream has too many groups.
local function register(after)
  if redis.call('HLEN', HTTP_GROUPS) >= MOST_GROUPS then
    return false
  end
  for _, priority in ipairs(priorities_in_use()) do
    create_group(stream_of(priority), group, after)
  end
  redis.call('HSET', HTTP_GROUPS, group, '')
  return true
end

-- Anyone may have added the entry, so any field may be missing.
local function event_of(entry)
  local event = as_table(entry[2])
  event.id, event.name, event.data = event.id or entry[1], event.name or '', event.data or 'null'
  event.timestamp = string.match(event.timestamp or '', '^%d+$') or string.match(entry[1], '%d+')
  return event
end
