-- Frees the slots of the jobs that the latest events name, and returns the groups that have changed meanwhile.
-- @include bullmq/slots/freeing, bullmq/slots/events
local PAGE = 1000
local ids, cursor, has_more = read_endings(200000)
if cursor then
  redis.call('HSET', SLOTS, CURSOR, cursor)
end
for _, id in ipairs(ids) do
  check_slot(id)
end

local groups = {}
local changed = redis.call('ZPOPMIN', CHANGED_GROUPS, PAGE)
for at = 1, #changed, 2 do
  groups[#groups + 1] = describe_slots(changed[at])
end
return { 'groups', groups, 'any_taken', tidy_up(), 'has_more', has_more or #groups == PAGE }
