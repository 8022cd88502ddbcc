-- A RedisQ queue. `KEYS.queue` is its stream, or with priorities what their streams are named after.
-- @include prelude, streams
local queue = {}
local PRIORITIES = KEYS.queue .. ':priorities'

local function priorities_type()
  local found = redis.call('TYPE', PRIORITIES).ok
  return (found == 'set' or found == 'zset') and found or policy.priorities
end

local function streams()
  if not policy.priorities then
    return { KEYS.queue }
  end
  local found = priorities_type() == 'set' and redis.call('SMEMBERS', PRIORITIES)
    or redis.call('ZRANGE', PRIORITIES, 0, -1)
  for at, priority in ipairs(found) do
    found[at] = KEYS.queue .. ':' .. priority
  end
  return found
end

-- Workers delete the entries that they have finished. Returns the others, and how many of those they have taken.
local function entries()
  local total, taken = 0, 0
  for _, stream in ipairs(streams()) do
    local length = redis.call('XLEN', stream)
    total = total + length
    for _, group in ipairs(length > 0 and read_groups(stream) or {}) do
      taken = taken + group.pending
    end
  end
  return total, math.min(total, taken)
end

-- A worker that moves a due job trims the stream, and all delayed jobs may fall due at once, so they count against
-- `policy.capacity` as entries do. Those that are not due soon take at most nine tenths of it, or jobs that others
-- have added for a distant time would stop the queue until then.
local function spare_capacity(total)
  local SOON = 60000
  local delayed = math.min(redis.call('ZCARD', policy.delay), math.floor(policy.capacity * 0.9))
  return policy.capacity - total - math.max(delayed, redis.call('ZCOUNT', policy.delay, '-inf', now + SOON))
end

do
  local MOST_PRIORITIES = 1000

  function queue.open()
    return wrong_type(policy.job, 'hash') or wrong_type(policy.delay, 'zset')
      or (policy.priorities and wrong_type(PRIORITIES, priorities_type()))
      or (not policy.priorities and wrong_type(KEYS.queue, 'stream'))
  end

  local function register(priority)
    if priorities_type() == 'set' then
      return (redis.call('SISMEMBER', PRIORITIES, priority) == 1 or redis.call('SCARD', PRIORITIES) < MOST_PRIORITIES)
        and redis.call('SADD', PRIORITIES, priority)
    end
    return (redis.call('ZSCORE', PRIORITIES, priority) or redis.call('ZCARD', PRIORITIES) < MOST_PRIORITIES)
      and redis.call('ZADD', PRIORITIES, priority, priority)
  end

  local function due_time(job)
    return job.timestamp + job.plan.delay
  end

  local function is_delayed(job)
    return job.plan.delay > 0 and due_time(job) > now
  end

  -- Delayed jobs get what is left of the capacity when the waiting limit is reached.
  local delay_places
  local function take_delay_place()
    if not delay_places then
      local total, taken = entries()
      delay_places = policy.capacity - math.max(total, policy.waiting_limit + taken) - redis.call('ZCARD', policy.delay)
    end
    delay_places = delay_places - 1
    return delay_places >= 0
  end

  -- The stream is never trimmed, which would drop jobs. The hash comes last, or a retry would look like a duplicate.
  local function store(job, stream)
    local due = string.format('%.0f', due_time(job))
    local entry
    if is_delayed(job) then
      redis.call('ZADD', policy.delay, due, job.id)
    else
      entry = redis.call('XADD', stream, '*', 'jobId', job.id)
    end
    redis.call('HSET', policy.job, job.id, table.concat({
      '{"id":', cjson.encode(job.id), ',"event":', cjson.encode(job.name), ',"data":', job.data,
      ',"createdAt":', job.timestamp, ',"scheduledAt":', due, ',"attempts":0',
      job.first_timestamp and ',"firstCreatedAt":' .. job.first_timestamp or '',
      policy.priorities and ',"priority":' .. job.plan.priority or '',
      entry and ',"entry":"' .. entry .. '"' or '', '}',
    }))
  end

  function queue.has(id)
    return redis.call('HEXISTS', policy.job, id) == 1
  end

  function queue.add(job)
    local stream = policy.priorities and KEYS.queue .. ':' .. job.plan.priority or KEYS.queue
    if queue.has(job.id) then
      job.result = 'd'
    elseif policy.priorities and wrong_type(stream, 'stream') then
      job.result = 'w'
    elseif policy.priorities and not register(job.plan.priority) then
      job.result = 'p'
    elseif is_delayed(job) and not take_delay_place() then
      job.result = 'h'
    else
      store(job, stream)
      job.result = 'e'
    end
  end

  function queue.close() end

  function queue.room()
    local total, taken = entries()
    return math.min(policy.waiting_limit - (total - taken), spare_capacity(total))
  end

  function queue.takes_room(job)
    return not is_delayed(job) and not queue.has(job.id)
  end

  function queue.is_dry()
    local total, taken = entries()
    return total == taken and redis.call('ZCOUNT', policy.delay, '-inf', now) == 0
  end
end
