-- Leases up to `most` events, the most urgent first, and stops once their data has `most_bytes`. Unless it is
-- empty, `concurrency` caps the group's leases.
-- @include prelude, memory, stream/deliveries
local room, bytes_left = tonumber(ARGV.most), tonumber(ARGV.most_bytes)
local MOST_WOKEN, MOST_DEAD_LETTERED = 1000, 100
local COPIED_BYTES_IGNORED, DEAD_LETTERS_KEPT, HEADROOM_LIMIT = 256 * 1024, 10, 0.95
local leased = {}

if not is_known() and not register('0') then
  return TOO_MANY_GROUPS
end

local function has_room()
  return #leased < room and bytes_left > 0 and tally.dead_lettered < MOST_DEAD_LETTERED
end

local function hand_out(from, entry, deliveries)
  local event = event_of(entry)
  local attempt = attempt_of(from, event, deliveries)
  if deliveries > 1 and attempt > policy.attempts then
    add_dead_letter(from, event, attempt - 1, 'the lease ran out')
    return finish(from, entry[1])
  end
  local receipt = table.concat({ from.priority, from.is_retry and 'r' or 'm', entry[1], deliveries }, ':')
  leased[#leased + 1] = {
    'id', event.id, 'name', event.name, 'data', event.data, 'timestamp', event.timestamp, 'priority', from.priority,
    'attempts', attempt, 'handle', receipt,
  }
  bytes_left = bytes_left - #event.data
end

-- XAUTOCLAIM gives up after ten entries that are still leased, so it is told where to start.
local function reclaim(from)
  local cursor = '-'
  while has_room() do
    local found = redis.pcall('XPENDING', from.stream, group, 'IDLE', policy.lease, cursor, '+', 1)
    if found.err then
      -- Someone has deleted the stream, or the group on it.
      return create_group(from.stream, group, '0')
    elseif not found[1] then
      return
    end
    local entry_id, deliveries = found[1][1], found[1][4]
    cursor = '(' .. entry_id
    if #redis.call('XRANGE', from.stream, entry_id, entry_id) == 0 then
      finish(from, entry_id)
    else
      local entry = redis.call('XAUTOCLAIM', from.stream, group, CONSUMER, policy.lease, entry_id, 'COUNT', 1)[2][1]
      count('reclaimed')
      hand_out(from, entry, deliveries + 1)
    end
  end
end

local places = tonumber(ARGV.concurrency) or math.huge
for _, priority in ipairs(places < math.huge and priorities_in_use() or {}) do
  for _, is_retry in ipairs({ false, true }) do
    places = places - (redis.pcall('XPENDING', source(priority, is_retry).stream, group)[1] or 0)
  end
end

-- Reads one entry at a time, since only an entry that has been read shows its size.
local function read(from)
  while has_room() and places > 0 do
    local found = redis.call('XREADGROUP', 'GROUP', group, CONSUMER, 'COUNT', 1, 'STREAMS', from.stream, '>')
    if not found then
      return
    end
    places = places - 1
    hand_out(from, found[1][2][1], 1)
  end
end

local function wake_retries()
  local bytes = 0
  for _ = 1, MOST_WOKEN do
    local packed = bytes < bytes_left and redis.call('ZRANGEBYSCORE', backoff_of(group), '-inf', now, 'LIMIT', 0, 1)[1]
    if not packed then
      return
    end
    local _, priority, attempts, id, name, data, timestamp = cmsgpack.unpack(packed)
    add_retry(group, priority, { id = id, name = name, data = data, timestamp = timestamp }, attempts)
    redis.call('ZREMRANGEBYRANK', backoff_of(group), 0, 0)
    bytes = bytes + #data
  end
end

-- Each event that fails is copied, also on a full Redis. So a group that has many copies gets no new events there.
local function has_too_many_copies()
  local waiting = redis.call('ZCARD', backoff_of(group))
  local dead = redis.call('XLEN', dead_letters_of(group)) - DEAD_LETTERS_KEPT
  local bytes = waiting > 0 and waiting * #redis.call('ZRANGE', backoff_of(group), -1, -1)[1] or 0
  if dead > 0 then
    bytes = bytes + dead * #event_of(redis.call('XREVRANGE', dead_letters_of(group), '+', '-', 'COUNT', 1)[1]).data
  end
  if bytes < COPIED_BYTES_IGNORED then
    return false
  end
  local used, limit = read_memory()
  return limit > 0 and used > limit * HEADROOM_LIMIT
end

wake_retries()
local takes_new = not has_too_many_copies()
for _, priority in ipairs(priorities_in_use()) do
  if not has_room() then
    break
  end
  local fresh, retries = source(priority, false), source(priority, true)
  reclaim(fresh)
  if redis.call('XLEN', retries.stream) > 0 then
    reclaim(retries)
    read(retries)
  end
  if takes_new then
    read(fresh)
  end
end
return with_tally('events', leased)
