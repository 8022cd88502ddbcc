-- Erases entries from one page of a stream.
-- @include streams

-- Removes those for which `is_meant` holds, given their fields. The cursor is the id to start after, and from the
-- second page on also the last id to look at, so that no producer can keep a search going. Returns the next cursor.
local function erase_entries(stream, cursor, is_meant)
  local READ_AT_ONCE, MOST_SEARCHED, MOST_BYTES = 20, 2000, 2 ^ 22
  local after, last = string.match(cursor, '^(%S+) ?(%S*)$')
  if last == '' then
    local newest = redis.call('XREVRANGE', stream, '+', '-', 'COUNT', 1)[1]
    last = newest and newest[1] or after
  end
  local ids, searched, bytes = {}, 0, 0
  repeat
    local page = redis.call('XRANGE', stream, '(' .. after, last, 'COUNT', READ_AT_ONCE)
    for _, entry in ipairs(page) do
      local fields = as_table(entry[2])
      ids[#ids + 1] = is_meant(fields) and entry[1] or nil
      bytes = bytes + #(fields.data or fields.job or '')
    end
    after, searched = #page == READ_AT_ONCE and page[#page][1], searched + #page
  until not after or searched >= MOST_SEARCHED or bytes >= MOST_BYTES
  if #ids > 0 then
    -- A consumer that had the entry would otherwise be given it again, without its fields.
    for _, group in ipairs(read_groups(stream)) do
      redis.call('XACK', stream, group.name, unpack(ids))
    end
    redis.call('XDEL', stream, unpack(ids))
  end
  return after and after .. ' ' .. last
end
