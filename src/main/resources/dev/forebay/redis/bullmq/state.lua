-- Finds one job in a BullMQ queue or its splits. If a later job has been told the same id, it finds that one.
-- @include bullmq/splits
local base, id = base_with(ARGV.id) or KEYS.queue, ARGV.id
local later_id = redis.pcall('HGET', base .. id, 'laterId')
local later_base = type(later_id) == 'string' and base_with(later_id)
if later_base then
  base, id = later_base, later_id
end
local key = base .. id

local function state()
  if redis.call('TYPE', key).ok ~= 'hash' then
    return nil
  end
  for _, set in ipairs({ 'completed', 'failed', 'delayed', 'prioritized', 'waiting-children' }) do
    if redis.call('ZSCORE', base .. set, id) then
      return set
    end
  end
  -- A job that is nowhere else counts as waiting, since a search of `wait` takes longer the more jobs it has.
  local is_active = redis.call('EXISTS', key .. ':lock') == 1 or redis.call('LPOS', base .. 'active', id)
  return is_active and 'active' or 'waiting'
end
