-- Describes each consumer group, native ones too. Its `lag` counts the events that it has yet to read, and `lag_millis`
-- is how long ago the oldest of them entered Redis.
-- @include clock, stream/keys
local MOST_COUNTED, READ_AT_ONCE = 1000, 20

-- Redis before 7 knows no lag, and a later one loses count when a group is set to a time.
local function lag_of(stream, group)
  local count, from = 0, group['last-delivered-id']
  if group.lag or from == '0-0' then
    return math.min(group.lag or math.huge, redis.call('XLEN', stream))
  end
  repeat
    local entries = redis.call('XRANGE', stream, '(' .. from, '+', 'COUNT', READ_AT_ONCE)
    count, from = count + #entries, #entries > 0 and entries[#entries][1]
  until not from or count >= MOST_COUNTED
  return count
end

local by_name, priorities = {}, priorities_in_use()
for _, priority in ipairs(priorities) do
  local stream = stream_of(priority)
  for _, group in ipairs(groups_of(stream)) do
    local sum = by_name[group.name] or { lag = 0, leased = 0, age = 0 }
    local unread = first_unread(stream, group)
    by_name[group.name], sum.leased = sum, sum.leased + group.pending
    if unread then
      sum.lag = sum.lag + lag_of(stream, group)
      sum.age = math.max(sum.age, now - string.match(unread[1], '%d+'))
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
  }
end
return reply
