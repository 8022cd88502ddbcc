-- Searches one page of a hash or a sorted set.
-- @include streams

-- Hands `look_at` the pairs of an HSCAN or ZSCAN, until it has seen enough for one call. `look_at` returns the bytes
-- that a pair counts for. Returns the next cursor, or false at the end.
local function scan(command, key, cursor, most_searched, look_at)
  local READ_AT_ONCE, MOST_BYTES = 20, 2 ^ 22
  local searched, bytes = 0, 0
  repeat
    local page = redis.call(command, key, cursor, 'COUNT', READ_AT_ONCE)
    for name, value in pairs(as_table(page[2])) do
      bytes = bytes + look_at(name, value)
    end
    cursor, searched = page[1] ~= '0' and page[1], searched + READ_AT_ONCE
  until not cursor or searched >= most_searched or bytes >= MOST_BYTES
  return cursor
end
