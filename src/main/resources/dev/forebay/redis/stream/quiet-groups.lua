-- Says which of the consumer groups in `groups` a lease may give something to. It runs for each of many streams.
--
-- The answer is those groups, then `|`, then the tips: the number of priorities, and as `<priority>=<id>` how far the
-- other groups have read. Given such `tips`, it only looks for entries behind them, at a cost that is the same for any
-- number of groups. If it finds one, its answer is empty.
-- @include prelude, stream/keys
if ARGV.tips ~= '' then
  for priority, id in string.gmatch(ARGV.tips, '(%d+)=(%S+)') do
    if redis.call('XRANGE', stream_of(priority), '(' .. id, '+', 'COUNT', 1)[1] then
      return ''
    end
  end
  return redis.call('ZCARD', PRIORITIES) + 1 == tonumber(string.match(ARGV.tips, '%d+')) and '|' .. ARGV.tips or ''
end

local priorities, groups_by_stream = priorities_in_use(), {}

local function group_on(stream, name)
  if not groups_by_stream[stream] then
    groups_by_stream[stream] = {}
    for _, group in ipairs(groups_of(stream)) do
      groups_by_stream[stream][group.name] = group
    end
  end
  return groups_by_stream[stream][name]
end

-- A lease also creates a group that is missing.
local function has_events(stream, name)
  local group = group_on(stream, name)
  return not group or first_unread(stream, group)
    or (group.pending > 0 and redis.call('XPENDING', stream, name, 'IDLE', policy.lease, '-', '+', 1)[1])
end

local function is_ready(name)
  for _, priority in ipairs(priorities) do
    local retries = retries_of(name, priority)
    if has_events(stream_of(priority), name) or (redis.call('XLEN', retries) > 0 and has_events(retries, name)) then
      return true
    end
  end
  return redis.call('ZCOUNT', backoff_of(name), '-inf', now) > 0
end

local ready, tips, is_tip = {}, { #priorities }, {}
for name in string.gmatch(ARGV.groups, '%S+') do
  if is_ready(name) then
    ready[#ready + 1] = name
  else
    for _, priority in ipairs(priorities) do
      local tip = priority .. '=' .. group_on(stream_of(priority), name)['last-delivered-id']
      if not is_tip[tip] then
        is_tip[tip], tips[#tips + 1] = true, tip
      end
    end
  end
end
return table.concat(ready, ' ') .. '|' .. (#tips > 1 and table.concat(tips, ' ') or '')
