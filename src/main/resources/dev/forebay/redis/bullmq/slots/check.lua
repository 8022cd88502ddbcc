-- Frees the slots of all the ended jobs of each row's group, whether or not an event has named them, and describes
-- those groups. With `ends_hold`, a failed job no longer keeps its slot.
-- @include bullmq/slots/freeing
local groups = {}
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local group = ARGV[row + COLUMN.group]
  for _, id in ipairs((slots.jobs(group, '-1'))) do
    check_slot(id)
  end
  for _, id in ipairs(ARGV.ends_hold == 'true' and slots.jobs(group, '-1', FAILED) or {}) do
    slots.free(id, FAILED, group)
  end
  groups[#groups + 1] = describe_slots(group)
end
tidy_up()
return groups
