-- Erases events, in the steps that StreamJobs.java takes: `begin` returns the keys that may have any, `stream` and
-- `backoff` search one page of such a `key`, and `end` follows the last.
--
-- A group's copy moves between its keys, and could dodge the search. So the targets are marked, and while they are, an
-- event that would be copied is dropped.
-- @include on-time, erasing, erase-entries, scan, stream/keys, bullmq/mirror/erasing
local step, key = ARGV.step, ARGV.key
local MARKED_FOR_MILLIS, MOST_SEARCHED = 600000, 2000

local function begin()
  local places, priorities = {}, priorities_in_use()
  local function add(kind, name)
    local size = redis.call(kind == 'stream' and 'XLEN' or 'ZCARD', name)
    places[#places + 1] = size > 0 and { 'step', kind, 'key', name } or nil
  end
  for _, priority in ipairs(priorities) do
    add('stream', stream_of(priority))
  end
  for _, group in ipairs(redis.call('HKEYS', HTTP_GROUPS)) do
    add('backoff', backoff_of(group))
    add('stream', dead_letters_of(group))
    for _, priority in ipairs(priorities) do
      add('stream', retries_of(group, priority))
    end
  end
  for _, target in ipairs(targets) do
    redis.call('HSET', ERASING, mark_of(target.id, target.timestamp), '')
  end
  return places
end

local function look_at_backoff(packed)
  local _, _, _, id, _, _, timestamp = cmsgpack.unpack(packed)
  if claim(id, timestamp) then
    redis.call('ZREM', key, packed)
  end
  return #packed
end

local answer
if step == 'begin' then
  erase_copies()
  answer = begin()
elseif step == 'stream' then
  answer = reply(erase_entries(key, ARGV.cursor, function(event) return claim(event.id, event.timestamp) end))
elseif step == 'backoff' then
  answer = reply(scan('ZSCAN', key, ARGV.cursor, MOST_SEARCHED, look_at_backoff))
else
  for _, target in ipairs(targets) do
    redis.call('HDEL', ERASING, mark_of(target.id, target.timestamp))
  end
  return reply()
end
redis.call('PEXPIRE', ERASING, MARKED_FOR_MILLIS)
return answer
