-- Acknowledges, fails, releases or extends leases, one per row. A `delay` that is not empty replaces the backoff.
-- Returns the receipts whose lease is over.
-- @include prelude, stream/deliveries
local action, cause, delay = ARGV.action, ARGV.error, tonumber(ARGV.delay)
-- Before version 7, Redis gives every call the same random numbers.
math.randomseed(tonumber(ARGV.seed))

if not is_known() then
  return NO_GROUP
end

local function backoff_after(attempt)
  local longest = math.min(policy.backoff * 2 ^ math.min(attempt - 1, 50), policy.max_backoff)
  return math.floor(longest * (1 - math.random() / 2))
end

-- The receipt and the time keep two equal events apart.
local function retry_in(millis, from, event, attempts, receipt)
  redis.call('ZADD', backoff_of(group), now + millis,
    cmsgpack.pack(receipt .. ':' .. now, from.priority, attempts, event.id, event.name, event.data, event.timestamp))
end

local function fail(from, entry, deliveries, receipt)
  local event = event_of(entry)
  local attempt = attempt_of(from, event, deliveries)
  if action == 'release' then
    return is_being_erased(event) or retry_in(delay or 0, from, event, attempt - 1, receipt)
  end
  count('failed')
  if is_being_erased(event) then
    return
  elseif action == 'give_up' or attempt >= policy.attempts then
    return add_dead_letter(from, event, attempt, cause)
  end
  retry_in(delay or backoff_after(attempt), from, event, attempt, receipt)
  count('retried')
end

local function settle(receipt)
  local priority, origin, entry_id, deliveries = string.match(receipt, '^(%d+):([mr]):(%d+%-%d+):(%d+)$')
  local from = source(priority, origin == 'r')
  local lease = redis.pcall('XPENDING', from.stream, group, entry_id, entry_id, 1)[1]
  if not lease or lease[4] ~= tonumber(deliveries) then
    return false
  end
  if action == 'extend' then
    redis.call('XCLAIM', from.stream, group, CONSUMER, 0, entry_id, 'JUSTID')
    return true
  end
  local entry = action ~= 'ack' and redis.call('XRANGE', from.stream, entry_id, entry_id)[1]
  if entry then
    fail(from, entry, lease[4], receipt)
  else
    count('processed')
  end
  finish(from, entry_id)
  return true
end

local stale = {}
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local receipt = ARGV[row + COLUMN.receipt]
  stale[#stale + 1] = not settle(receipt) and receipt or nil
end
return with_tally('stale', stale)
