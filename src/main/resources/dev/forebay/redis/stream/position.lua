-- Creates the group unless it is there, rewinds it or deletes it. It reads on from the epoch millisecond `from`.
-- @include stream/group
local action, from = ARGV.action, tonumber(ARGV.from)
local after = from > now and '$' or from <= 0 and '0' or string.format('%.0f-18446744073709551615', from - 1)

if action == 'create' then
  return (is_known() or register(after)) and 0 or TOO_MANY_GROUPS
elseif not is_known() then
  return NO_GROUP
end

for _, priority in ipairs(priorities_in_use()) do
  local stream = stream_of(priority)
  create_group(stream, group, after)
  if action == 'rewind' then
    redis.call('XGROUP', 'SETID', stream, group, after)
  else
    redis.call('XGROUP', 'DESTROY', stream, group)
    redis.call('DEL', retries_of(group, priority))
  end
end
if action == 'delete' then
  redis.call('DEL', backoff_of(group), dead_letters_of(group))
  redis.call('HDEL', HTTP_GROUPS, group)
end
return 0
