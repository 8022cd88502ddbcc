-- Lists, retries or discards up to `limit` dead letters, from after the entry `after` through `last`, and of one name
-- unless that is empty. Returns their ids, themselves for a list, and the entry to go on after if any may remain.
-- Also returns how many the group has in all, and for a list the entry of the newest.
-- @include stream/group
local action, name, after, last, limit = ARGV.action, ARGV.name, ARGV.after, ARGV.last, tonumber(ARGV.limit)
local MOST_SEARCHED, MOST_BYTES = 1000, 2 ^ 20
local stream = dead_letters_of(group)

if not is_known() then
  return NO_GROUP
end

local function next_entry()
  return redis.call('XRANGE', stream, '(' .. after, last, 'COUNT', 1)[1]
end

local found, ids, searched, bytes = {}, {}, 0, 0
local entry = next_entry()
while entry and #found < limit and searched < MOST_SEARCHED and bytes < MOST_BYTES do
  local letter = event_of(entry)
  if name == '' or letter.name == name then
    ids[#ids + 1] = letter.id
    found[#found + 1] = {
      'id', letter.id, 'name', letter.name, 'data', letter.data, 'timestamp', letter.timestamp,
      'priority', letter.priority, 'attempts', letter.attempts, 'handle', entry[1], 'error', letter.error or false,
    }
    if action == 'retry' then
      add_retry(group, letter.priority, letter, 0)
    end
    if action ~= 'list' then
      redis.call('XDEL', stream, entry[1])
    end
  end
  after, searched, bytes = entry[1], searched + 1, bytes + #letter.data
  entry = next_entry()
end
local newest = action == 'list' and redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
return {
  'ids', ids, 'letters', action == 'list' and found or {}, 'next', entry and after or false,
  'total', redis.call('XLEN', stream), 'newest', newest and newest[1] or false,
}
