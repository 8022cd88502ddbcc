-- The places in which an inbox's jobs wait. Each gives a page of entries in the order that keeps the jobs' own.
-- @include prelude, bullmq/scores
local inbox, PAGE = ARGV.inbox, 200
-- It stands in a list for a job that has left, so that one pass removes them all. A worker would skip it.
local GAP = '0:moved'

local decoded = {}

-- Anyone may have written the field. Most jobs of a page have the same.
local function table_in(text)
  text = text or '{}'
  if not decoded[text] then
    local is_json, value = pcall(cjson.decode, text)
    decoded[text] = is_json and type(value) == 'table' and value or {}
  end
  return decoded[text]
end

-- Jobs with `lifo` stand at the list's front, the newest first. Returns how many there are.
local function count_lifo(list)
  local function is_lifo(place)
    local id = redis.call('LRANGE', list, -place, -place)[1]
    return table_in(redis.call('HGET', inbox .. id, 'opts')).lifo == true
  end
  local low, high = 0, redis.call('LLEN', list)
  if high == 0 or not is_lifo(1) then
    return 0
  end
  while low < high do
    local middle = math.ceil((low + high) / 2)
    if is_lifo(middle) then
      low = middle
    else
      high = middle - 1
    end
  end
  return low
end

local function list_line(list)
  local lifo, line, left = count_lifo(list), {}, {}
  local first = lifo > 0 and -lifo or -PAGE
  local ids = redis.call('LRANGE', list, first, math.min(first + PAGE - 1, -1))
  for at = 1, #ids do
    line[at] = lifo > 0 and { id = ids[at], index = first + at - 1 } or { id = ids[#ids + 1 - at], index = -at }
  end
  line.has_more = redis.call('LLEN', list) > #ids
  -- These change nothing, but a user who may not take a job off the list fails here, before it has a second place.
  if #ids > 0 then
    redis.call('LSET', list, line[1].index, line[1].id)
    redis.call('LREM', KEYS.absent, 0, '')
    redis.call('LTRIM', KEYS.absent, 0, -1)
  end
  function line.remove(entry)
    left[#left + 1] = entry.index
  end
  function line.close()
    if lifo == 0 and left[#left] == -#left then
      return redis.call('LTRIM', list, 0, -#left - 1)
    end
    for _, index in ipairs(left) do
      redis.call('LSET', list, index, GAP)
    end
    return #left > 0 and redis.call('LREM', list, -#left, GAP)
  end
  return line
end

-- The page has room for `extra` entries that will stay.
local function set_line(set, extra)
  local found, line = redis.call('ZRANGE', set, 0, PAGE + extra - 1, 'WITHSCORES'), {}
  for at = 1, #found, 2 do
    line[#line + 1] = { id = found[at], due = set == inbox .. 'delayed' and math.floor(found[at + 1] / DELAY_SLOTS) }
  end
  line.has_more = #line == PAGE + extra
  redis.call('ZREM', KEYS.absent, '')
  function line.remove(entry)
    redis.call('ZREM', set, entry.id)
  end
  function line.close() end
  return line
end

-- A paused inbox keeps its jobs.
local function read_lines()
  return redis.call('HEXISTS', inbox .. 'meta', 'paused') == 1 and {} or {
    list_line(inbox .. 'wait'),
    set_line(inbox .. 'prioritized', 0),
    set_line(inbox .. 'delayed', redis.call('ZCARD', inbox .. 'repeat')),
  }
end
