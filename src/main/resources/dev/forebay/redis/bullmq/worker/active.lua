-- What a worker's scripts share: the ways out of `active` that do not end a job.
--
-- A lease is BullMQ's own lock. The sorted set `leases` says when each runs out, so that a lapsed one is found at once,
-- and not by BullMQ's two rounds over all active jobs.
--
-- Redis keeps the writes of a script that fails. So a job leaves its place only once it has the next: one that is left
-- in `active` counts as stalled, while one in no place would be lost.
-- @include on-time, bullmq/parents, bullmq/readying
local base, now_text = KEYS.queue, string.format('%d', now)
local active, delayed, events = base .. 'active', base .. 'delayed', base .. 'events'
local queue, fault = queue_at(base)
if fault then
  return redis.error_reply(fault)
end

-- A user may have been set up before workers needed these, and must be refused before anything has moved.
redis.call('LTRIM', KEYS.absent, 0, -1)
redis.call('SREM', KEYS.absent, '')

-- What this call has done, for the metrics, and the last error that it has gone on past.
local tally, last_error = {}, false

-- For a step whose failure must not keep other jobs from theirs. Returns whether it has succeeded.
local function attempt(step, ...)
  local has_succeeded, failure = pcall(step, ...)
  last_error = not has_succeeded and (type(failure) == 'table' and failure.err or tostring(failure)) or last_error
  return has_succeeded
end

local function count(what, times)
  tally[what] = (tally[what] or 0) + (times or 1)
end

-- Redis finds a few jobs faster than Lua can, but a search for each of many would take too long.
local FEW = 10

-- Returns the index in `active` of each job that is there. Workers mostly end the oldest jobs, so it starts with those.
local function indexes_in_active(ids)
  local PAGE = math.max(#ids, 100)
  local indexes, is_wanted, missing = {}, {}, 0
  for _, id in ipairs(ids) do
    if #ids <= FEW then
      indexes[id] = redis.call('LPOS', active, id, 'RANK', -1) or nil
    elseif not is_wanted[id] then
      is_wanted[id], missing = true, missing + 1
    end
  end
  local unread = missing > 0 and redis.call('LLEN', active) or 0
  while missing > 0 and unread > 0 do
    local first = math.max(0, unread - PAGE)
    for at, id in ipairs(redis.call('LRANGE', active, first, unread - 1)) do
      if is_wanted[id] then
        indexes[id], is_wanted[id], missing = first + at - 1, false, missing - 1
      end
    end
    unread = first
  end
  return indexes
end

-- Returns whether any of the jobs has a key with either ending. Few have, so one look at all of them comes first.
local function have_any(ids, ending, other_ending)
  local keys = {}
  for at, id in ipairs(ids) do
    keys[2 * at - 1], keys[2 * at] = base .. id .. ending, base .. id .. other_ending
  end
  return redis.call('EXISTS', unpack(keys)) > 0
end

local function priority_of(id)
  return tonumber(redis.call('HGET', base .. id, 'priority')) or 0
end

-- It runs once in a script, however many jobs ask for it, so that the script stays short.
local has_promoted = false
local function promote_due()
  if has_promoted then
    return
  end
  has_promoted = true
  local due = redis.call('ZRANGEBYSCORE', delayed, 0, (now + 1) * DELAY_SLOTS - 1, 'LIMIT', 0, 1000)
  for _, id in ipairs(due) do
    if redis.call('EXISTS', base .. id) == 1 then
      make_ready(queue, id, 'delayed')
      redis.call('HSET', base .. id, 'delay', '0')
    end
    redis.call('ZREM', delayed, id)
  end
end

local function postpone(id, delay)
  local due = now + math.max(delay, 0)
  redis.call('HSET', base .. id, 'delay', delay)
  queue.place_delayed(id, due)
  queue.emit('delayed', id, 'delay', due)
end

-- Puts back a job that nobody has worked on, in front of its equals or after a delay.
local function release(id, delay)
  count('released')
  if delay then
    return postpone(id, delay)
  end
  make_ready(queue, id, 'active', true)
end

-- A job that stalls too often fails when it is next taken, unless a scheduler needs it to make the one after.
local function stall(id)
  local key = base .. id
  local scheduler = redis.call('HGET', key, 'rjk')
  if redis.call('HINCRBY', key, 'stc', 1) > tonumber(ARGV.max_stalled)
    and not (scheduler and redis.call('ZSCORE', base .. 'repeat', scheduler)) then
    redis.call('HSET', key, 'defa', 'job stalled more than allowable limit')
  end
  queue.place_ready(id, 0, true)
  queue.emit('waiting', id, 'prev', 'active')
  queue.emit('stalled', id)
  count('stalled')
end

-- Many jobs from the middle have their entries emptied, if the user may do that, so that one pass removes them all.
local function end_leases(ids, indexes)
  if #ids == 0 then
    return
  end
  local locks, lowest = {}, math.huge
  for at, id in ipairs(ids) do
    locks[at], lowest = base .. id .. ':lock', math.min(lowest, indexes[id])
  end
  if lowest + #ids == redis.call('LLEN', active) then
    redis.call('LTRIM', active, 0, -#ids - 1)
  elseif #ids > FEW and redis.pcall('LSET', active, lowest, '').ok then
    for _, id in ipairs(ids) do
      redis.call('LSET', active, indexes[id], '')
    end
    redis.call('LREM', active, -#ids, '')
  else
    for _, id in ipairs(ids) do
      redis.call('LREM', active, '-1', id)
    end
  end
  redis.call('DEL', unpack(locks))
  redis.call('ZREM', KEYS.leases, unpack(ids))
  if redis.call('EXISTS', base .. 'stalled') == 1 then
    redis.call('SREM', base .. 'stalled', unpack(ids))
  end
end

-- Ends the script with these names and values.
local function reply(...)
  if (tally.completed or tally.failed)
    and redis.call('EXISTS', active, base .. 'wait', base .. 'paused', base .. 'prioritized') == 0 then
    redis.call('XADD', events, '*', 'event', 'drained')
  end
  close_queues(next(tally))
  local counts = {}
  for what, times in pairs(tally) do
    counts[#counts + 1] = what
    counts[#counts + 1] = times
  end
  return { 'tally', counts, 'error', last_error, ... }
end
