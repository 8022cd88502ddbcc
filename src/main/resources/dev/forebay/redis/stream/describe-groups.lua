-- Describes each consumer group, native ones too. Its `lag` counts the events that it has yet to read, and `lag_millis`
-- is how long ago the oldest of them entered Redis. For a native group, `unacknowledged_millis` is how long the first
-- event that it has read has gone without an acknowledgement.
-- @include clock, stream/keys
local MOST_COUNTED, READ_AT_ONCE = 1000, 20

local function age_of(id)
  return now - string.match(id, '%d+')
end

-- Redis before 7 knows no lag, and a later one loses count when a group is set to a time. Also returns whether that is
-- the whole lag.
local function lag_of(stream, group)
  local count, from = 0, group['last-delivered-id']
  if group.lag or from == '0-0' then
    return math.min(group.lag or math.huge, redis.call('XLEN', stream)), true
  end
  repeat
    local entries = redis.call('XRANGE', stream, '(' .. from, '+', 'COUNT', READ_AT_ONCE)
    count, from = count + #entries, #entries > 0 and entries[#entries][1]
  until not from or count >= MOST_COUNTED
  return count, not from
end

-- Reading or claiming an event again restarts its idle time, so from then on its age counts.
local function unacknowledged_for(stream, group)
  local id, _, idle, deliveries = unpack(redis.call('XPENDING', stream, group.name, '-', '+', 1)[1])
  return deliveries > 1 and math.max(idle, age_of(id)) or idle
end

local by_name, priorities = {}, priorities_in_use()
for _, priority in ipairs(priorities) do
  local stream = stream_of(priority)
  for _, group in ipairs(groups_of(stream)) do
    local sum = by_name[group.name] or { lag = 0, is_whole = true, leased = 0, age = 0, unacknowledged = 0 }
    local unread = first_unread(stream, group)
    by_name[group.name], sum.leased = sum, sum.leased + group.pending
    if unread then
      local lag, is_whole = lag_of(stream, group)
      sum.lag, sum.is_whole, sum.age = sum.lag + lag, sum.is_whole and is_whole, math.max(sum.age, age_of(unread[1]))
    end
    if group.pending > 0 and redis.call('HEXISTS', HTTP_GROUPS, group.name) == 0 then
      sum.unacknowledged = math.max(sum.unacknowledged, unacknowledged_for(stream, group))
    end
  end
end

local reply = {}
for name, sum in pairs(by_name) do
  local retrying = redis.call('ZCARD', backoff_of(name))
  for _, priority in ipairs(priorities) do
    local length = redis.call('XLEN', retries_of(name, priority))
    local leased = length > 0 and redis.call('XPENDING', retries_of(name, priority), name)[1] or 0
    sum.leased, retrying = sum.leased + leased, retrying + length - leased
  end
  reply[#reply + 1] = {
    'name', name, 'lag', sum.lag, 'leased', sum.leased, 'retrying', retrying,
    'dead_letters', redis.call('XLEN', dead_letters_of(name)), 'lag_millis', sum.age,
    'is_lag_whole', sum.is_whole, 'unacknowledged_millis', sum.unacknowledged,
  }
end
return reply
