-- Finds one job in a BullMQ queue or its splits. If a later job has been told the same id, it finds that one.
-- @include bullmq/splits, bullmq/states
local base, id = base_with(ARGV.id) or KEYS.queue, ARGV.id
local later_id = redis.pcall('HGET', base .. id, 'laterId')
local later_base = type(later_id) == 'string' and base_with(later_id)
if later_base then
  base, id = later_base, later_id
end
local key = base .. id

local function state()
  return state_of(base, id)
end
