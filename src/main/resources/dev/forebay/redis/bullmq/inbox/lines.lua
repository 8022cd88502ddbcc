-- The places in which an inbox's jobs wait. Each gives a page of entries in the order that keeps the jobs' own.
-- @include prelude, decoding, bullmq/scores, bullmq/parts
local inbox, PAGE = ARGV.inbox, 200
-- It stands in a list for a job that has left, so that one pass removes them all. A worker would skip it.
local GAP = '0:moved'
local DELAYED, NOT_DUE = inbox .. 'delayed', string.format('%.0f', (now + 1) * DELAY_SLOTS)

local function is_parent(key, parts)
  return parts > 0 and parts > redis.call('EXISTS', key .. ':logs')
end

-- Parents, and jobs with `lifo`, stand at the list's front, the newest first. Returns how many there are.
local function count_lifo(list)
  local function is_lifo(place)
    local key = inbox .. redis.call('LRANGE', list, -place, -place)[1]
    return options_in(redis.call('HGET', key, 'opts') or '{}').lifo == true or is_parent(key, count_parts(key))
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
  -- This changes nothing, but a user who may not take a job off the list fails here, before it has a second place.
  if #ids > 0 then
    redis.call('LSET', list, line[1].index, line[1].id)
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

local function set_line(set, ids, has_more, are_delayed)
  local line = { has_more = has_more }
  for at, id in ipairs(ids) do
    line[at] = { id = id, due = are_delayed and math.floor(redis.call('ZSCORE', set, id) / DELAY_SLOTS) }
  end
  function line.remove(entry)
    redis.call('ZREM', set, entry.id)
  end
  function line.close() end
  return line
end

-- A schedule goes on in the inbox, where its producer can change it, so its job stays there until it is due. There may
-- be many of those, so they and the other delayed jobs are each looked at only if `looks` asks for it.
local function delayed_line(of_schedules)
  local most, ids = PAGE + redis.call('ZCARD', inbox .. 'repeat'), {}
  local last = of_schedules and '(' .. NOT_DUE or '+inf'
  local found = redis.call('ZRANGEBYSCORE', DELAYED, '-inf', last, 'LIMIT', 0, most)
  for _, id in ipairs(found) do
    ids[#ids + 1] = (string.sub(id, 1, 7) == 'repeat:') == of_schedules and id or nil
  end
  return set_line(DELAYED, ids, #found == most, true)
end

local function looks_at(what)
  return string.find(ARGV.looks, what, 1, true)
end

-- In how many milliseconds the next delayed job is due, if there is one.
local function time_until_due()
  local score = redis.call('ZRANGEBYSCORE', DELAYED, NOT_DUE, '+inf', 'WITHSCORES', 'LIMIT', 0, 1)[2]
  return score and math.floor(score / DELAY_SLOTS) - now
end

-- A paused inbox keeps its jobs.
local function read_lines()
  if redis.call('HEXISTS', inbox .. 'meta', 'paused') == 1 then
    return {}
  end
  local urgent = redis.call('ZRANGE', inbox .. 'prioritized', 0, PAGE - 1)
  local lines = { list_line(inbox .. 'wait'), set_line(inbox .. 'prioritized', urgent, #urgent == PAGE) }
  lines[#lines + 1] = looks_at('delayed') and delayed_line(false) or nil
  lines[#lines + 1] = looks_at('schedules') and delayed_line(true) or nil
  return lines
end
