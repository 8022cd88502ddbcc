-- Frees the slots of all the ended jobs of each row's group, whether or not an event has named them, and describes
-- those groups. With `ends_hold`, a failed job no longer keeps its slot.
-- @include bullmq/slots/freeing
local groups = {}
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local group = ARGV[row + COLUMN.group]
  for _, id in ipairs(jobs_of(group, '')) do
    check_slot(id)
  end
  for _, id in ipairs(ARGV.ends_hold == 'true' and jobs_of(group, FAILED) or {}) do
    slots.free(id)
  end
  groups[#groups + 1] = describe_slots(group)
end
-- A queue without a backlog has no drain to read the changes.
if redis.call('EXISTS', SLOTS) == 0 then
  redis.call('PEXPIRE', CHANGED_GROUPS, 5000)
end
return groups
