-- Locks up to `most` jobs under one token, and stops once they have `most_bytes`. Unless it is empty, `concurrency`
-- caps the entries in `leases`. `look_in` says in how many milliseconds a job may be ready although no event says so.
-- @include bullmq/worker/ending
local token, lease, bytes_left = ARGV.token, ARGV.lease, tonumber(ARGV.most_bytes)
local STALLED_CHECK_MILLIS, GRACE_MILLIS, MOST_FAILED = math.min(tonumber(lease), 30000), 1000, 100
local MOST_OF_CHILDREN = 8 * 2 ^ 20
local wait, limiter, look_in = base .. 'wait', base .. 'limiter', math.huge

local function look_at(time)
  look_in = math.min(look_in, math.max(0, math.ceil(time - now)))
end

local function has_lock(id)
  return redis.call('EXISTS', base .. id .. ':lock') == 1
end

-- Another kind of worker may have died. While a stock worker makes its own rounds, they are left to it and its limit.
local function suspect_unlocked()
  if redis.call('EXISTS', base .. 'stalled-check') == 1
    or not redis.call('SET', KEYS.stalled_check, '', 'NX', 'PX', STALLED_CHECK_MILLIS) then
    return
  end
  for _, id in ipairs(redis.call('LRANGE', active, 0, -1)) do
    if not has_lock(id) then
      redis.call('ZADD', KEYS.leases, 'NX', now + GRACE_MILLIS, id)
    end
  end
end

-- The newest goes back first, so that the oldest ends up in front.
local function recover_lapsed()
  local lapsed = redis.call('ZRANGEBYSCORE', KEYS.leases, '-inf', '(' .. now_text, 'LIMIT', 0, 1000)
  local indexes, stalled, ended = indexes_in_active(lapsed), {}, {}
  for _, id in ipairs(lapsed) do
    local left = redis.call('PTTL', base .. id .. ':lock')
    if left == -2 and indexes[id] then
      stalled[#stalled + 1] = id
    elseif left >= 0 and left < GRACE_MILLIS then
      redis.call('ZADD', KEYS.leases, now + left, id)
    else
      redis.call('ZREM', KEYS.leases, id)
    end
  end
  table.sort(stalled, function(one, other) return indexes[one] < indexes[other] end)
  for _, id in ipairs(stalled) do
    if redis.call('EXISTS', base .. id) == 0 or attempt(stall, id) then
      ended[#ended + 1] = id
    else
      redis.call('ZREM', KEYS.leases, id)
    end
  end
  end_leases(ended, indexes)
end

-- Moves up to `most` ids to `active`, where a script that fails leaves them to be found as stalled.
local function activate(most)
  local last = redis.call('LRANGE', wait, -most, -1)
  local taken = {}
  for at = #last, 1, -1 do
    taken[#taken + 1] = last[at]
  end
  taken[1] = taken[1] or redis.call('ZRANGE', base .. 'prioritized', 0, 0)[1]
  if not taken[1] then
    redis.call('DEL', base .. 'pc')
    return taken
  end
  redis.call('LPUSH', active, unpack(taken))
  if #last > 0 then
    redis.call('LTRIM', wait, 0, -#last - 1)
  else
    redis.call('ZREM', base .. 'prioritized', taken[1])
  end
  return taken
end

-- Undoes that for the latest ids from `wait`.
local function deactivate(how_many)
  if how_many > 0 then
    redis.call('RPUSH', wait, unpack(redis.call('LRANGE', active, 0, how_many - 1)))
    redis.call('LTRIM', active, how_many, -1)
  end
end

local is_paused, concurrency, rate_max, rate_duration =
  unpack(redis.call('HMGET', base .. 'meta', 'paused', 'concurrency', 'max', 'duration'))

local function is_rate_limited()
  local is_used_up = rate_max and tonumber(redis.call('GET', limiter) or 0) >= tonumber(rate_max)
  local left = is_used_up and redis.call('PTTL', limiter)
  if left and left >= 0 then
    look_at(now + left + 1)
    return true
  end
end

local function count_against_rate()
  if rate_max and redis.call('INCR', limiter) == 1 then
    redis.call('PEXPIRE', limiter, math.floor(math.abs(rate_duration or 1000)))
  end
end

-- Redis sends a flat list far faster than nested ones, so `jobs` has six fields in turn, and `extras` what few need.
local ids, jobs, extras = {}, {}, {}

-- Only the scheduler's latest job makes the next. Under another id, that is a repeatable job of an old kind.
local function scheduler_to_advance(id, scheduler)
  local due = scheduler and redis.call('ZSCORE', base .. 'repeat', scheduler)
  if due and id == 'repeat:' .. scheduler .. ':' .. due then
    return { scheduler, redis.call('HGET', base .. id, 'opts') }
  elseif due and string.sub(id, -#due - 1) == ':' .. due then
    count('schedule_ended')
  end
  return false
end

-- Returns the results of the job's children and their ignored failures. Both are left out if they are too large.
local function outcomes_of_children(key)
  local outcomes, bytes = {}, 0
  for at, hash in ipairs({ key .. ':processed', key .. ':failed' }) do
    local cursor, found = '0', {}
    repeat
      local page = redis.pcall('HSCAN', hash, cursor, 'COUNT', 10)
      cursor = page[1] or '0'
      for _, text in ipairs(page[2] or {}) do
        found[#found + 1], bytes = text, bytes + #text
      end
    until cursor == '0' or bytes > MOST_OF_CHILDREN
    outcomes[at] = found
  end
  bytes_left = bytes_left - bytes
  return bytes <= MOST_OF_CHILDREN and outcomes or {}
end

local function hand_out(id, key, fields, may_be_parent)
  count_against_rate()
  redis.call('SET', key .. ':lock', token, 'PX', lease)
  local at = 6 * #ids
  jobs[at + 1], jobs[at + 2], jobs[at + 3] = id, fields[1] or '', fields[2] or '{}'
  jobs[at + 4], jobs[at + 5], jobs[at + 6] = fields[3] or '0', fields[4] or '0', fields[5] or '0'
  bytes_left = bytes_left - #jobs[at + 3]
  local scheduler = scheduler_to_advance(id, fields[8])
  local children = may_be_parent and have_any({ id }, ':processed', ':failed') and outcomes_of_children(key)
  if scheduler or children then
    extras[#extras + 1] = { 'place', #ids, 'scheduler', scheduler, 'children', children }
  end
  ids[#ids + 1] = id
end

local function can_go_on()
  return bytes_left > 0 and not is_rate_limited()
end

local function start_all(taken)
  local may_be_parent = ARGV.with_children == 'true' and have_any(taken, ':processed', ':failed')
  for at, id in ipairs(taken) do
    local key = base .. id
    local fields = redis.call('HMGET', key, 'name', 'data', 'timestamp', 'priority', 'atm', 'ats', 'defa', 'rjk')
    if not fields[1] and not fields[2] then
      -- This is a marker of an old BullMQ, or someone has deleted the job.
      count('missing')
      deactivate(#taken - at)
      return redis.call('LREM', active, 1, id)
    end
    redis.call('XADD', events, '*', 'event', 'active', 'jobId', id, 'prev', 'waiting')
    redis.call('HSET', key, 'processedOn', now_text, 'ats', tonumber(fields[6]) and fields[6] + 1 or '1')
    if fields[7] then
      -- Its failure can put a parent in front of the rest.
      deactivate(#taken - at)
      return attempt(fail, read_job(id), fields[7], false) and redis.call('LREM', active, 1, id)
    end
    hand_out(id, key, fields, may_be_parent)
    if not can_go_on() then
      return deactivate(#taken - at)
    end
  end
end

suspect_unlocked()
recover_lapsed()
promote_due()

local most, own_concurrency = tonumber(ARGV.most), tonumber(ARGV.concurrency)
local places = math.floor(math.min(concurrency and concurrency - redis.call('LLEN', active) or most,
  own_concurrency and own_concurrency - redis.call('ZCARD', KEYS.leases) or most, most))
while not is_paused and #ids < places and can_go_on() do
  local taken = activate(places - #ids)
  if #taken == 0 then
    break
  end
  start_all(taken)
  if (tally.failed or 0) + (tally.missing or 0) >= MOST_FAILED then
    look_in = 0
    break
  end
end
tally.missing = nil

if #ids > 0 or tally.failed then
  -- This wakes the next stock worker, as one of them would.
  redis.call('ZADD', base .. 'marker', 0, '0')
end
if #ids > 0 then
  local entries, ends_at = {}, string.format('%d', now + lease)
  for at, id in ipairs(ids) do
    entries[2 * at - 1], entries[2 * at] = ends_at, id
  end
  redis.call('ZADD', KEYS.leases, unpack(entries))
  count('leased', #ids)
else
  look_at(math.floor((redis.call('ZRANGE', delayed, 0, 0, 'WITHSCORES')[2] or math.huge) / DELAY_SLOTS))
  look_at((redis.call('ZRANGE', KEYS.leases, 0, 0, 'WITHSCORES')[2] or math.huge) + 1)
  look_at(now + STALLED_CHECK_MILLIS)
end
return reply('jobs', jobs, 'extras', extras, 'look_in', #ids > 0 and 0 or look_in, 'is_maxed', places <= 0)
