-- Counts the queue's jobs by state, and those that wait in its `inbox` unless that is empty.
local base = KEYS.queue

local function size(command, suffix, of)
  return redis.call(command, (of or base) .. suffix)
end

local function waiting_in(of)
  return size('LLEN', 'wait', of) + size('LLEN', 'paused', of) + size('ZCARD', 'prioritized', of)
end

local counts = {
  'waiting', waiting_in(base),
  'active', size('LLEN', 'active'),
  'delayed', size('ZCARD', 'delayed'),
  'failed', size('ZCARD', 'failed'),
}

local function add(name, count)
  if count then
    counts[#counts + 1] = name
    counts[#counts + 1] = count
  end
end

add('inbox', ARGV.inbox ~= '' and waiting_in(ARGV.inbox))
-- Only a mirror drops jobs.
add('dropped', tonumber(redis.call('HGET', 'forebay:' .. base .. 'tally', 'dropped')))
return counts
