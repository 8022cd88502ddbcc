-- Applies the stream's retention. If Redis is short of memory, no acknowledged entry is kept.
-- Returns 0 if the stream does not exist.
-- @include on-time, prelude, stream/retention
local MOST_PER_CALL = 5000

-- A stream with no limit, no maximum age and no HTTP consumer is left for its native consumers to trim.
local is_ours = policy.waiting_limit or policy.max_age or redis.call('EXISTS', HTTP_GROUPS) == 1
if is_ours and ARGV.is_short_of_memory == 'true' then
  retention.remove_before(now + 1)
elseif policy.max_age then
  retention.remove_before(math.max(0, now - policy.max_age))
end
local excess = policy.waiting_limit and math.min(total_length() - policy.waiting_limit, MOST_PER_CALL) or 0
if excess > 0 then
  local _, remove = retention.find(excess)
  remove(excess)
end
return redis.call('EXISTS', KEYS.queue, PRIORITIES)
