-- As any-type/look.lua, without the cost of building the whole queue. It also says whether a slot may be free.
-- @include bullmq/waiting, bullmq/dryness, bullmq/slots/events
if ARGV.question == 'dry' then
  return has_nothing_to_take(KEYS.queue) and 'yes' or 'no'
elseif ARGV.question == 'room' then
  return room_in(KEYS.queue) > 0 and 'yes' or 'no'
end
-- A look cannot move the cursor, so it calls for a turn before reading the same events again would cost much.
local ids, _, has_more = read_endings(5000)
for _, id in ipairs(ids) do
  if redis.call('HEXISTS', SLOTS, id) == 1 then
    return 'yes'
  end
end
return (has_more or redis.call('EXISTS', CHANGED_GROUPS) == 1) and 'yes' or 'no'
