-- Reads what Redis replies about streams.

-- Turns a list of names and values in turn, such as an entry's fields, into a table.
local function as_table(pairs_in_turn)
  local fields = {}
  for at = 1, #pairs_in_turn, 2 do
    fields[pairs_in_turn[at]] = pairs_in_turn[at + 1]
  end
  return fields
end

-- The consumer groups of a stream, which must exist.
local function read_groups(stream)
  local groups = redis.call('XINFO', 'GROUPS', stream)
  for at, fields in ipairs(groups) do
    groups[at] = as_table(fields)
  end
  return groups
end
