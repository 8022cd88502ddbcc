-- Erases events, in the steps that StreamJobs.java takes: `begin` returns the keys that may have any, `stream` and
-- `backoff` search one page of such a `key`, and `end` follows the last.
--
-- A group's copy moves between its keys, and could dodge the search. So the targets are marked, and while they are, an
-- event that would be copied is dropped.
-- @include on-time, erasing, erase-entries, stream/keys
local step, key = ARGV.step, ARGV.key
local MARKED_FOR_MILLIS = 600000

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

local function erase_from_backoff(cursor)
  local READ_AT_ONCE, MOST_SEARCHED, MOST_BYTES = 20, 2000, 2 ^ 22
  local searched, bytes = 0, 0
  repeat
    local page = redis.call('ZSCAN', key, cursor, 'COUNT', READ_AT_ONCE)
    for packed in pairs(as_table(page[2])) do
      local _, _, _, id, _, _, timestamp = cmsgpack.unpack(packed)
      if claim(id, timestamp) then
        redis.call('ZREM', key, packed)
      end
      bytes = bytes + #packed
    end
    cursor, searched = page[1] ~= '0' and page[1], searched + READ_AT_ONCE
  until not cursor or searched >= MOST_SEARCHED or bytes >= MOST_BYTES
  return cursor
end

local answer
if step == 'begin' then
  answer = begin()
elseif step == 'stream' then
  answer = reply(erase_entries(key, ARGV.cursor, function(event) return claim(event.id, event.timestamp) end))
elseif step == 'backoff' then
  answer = reply(erase_from_backoff(ARGV.cursor))
else
  for _, target in ipairs(targets) do
    redis.call('HDEL', ERASING, mark_of(target.id, target.timestamp))
  end
  return reply()
end
redis.call('PEXPIRE', ERASING, MARKED_FOR_MILLIS)
return answer
