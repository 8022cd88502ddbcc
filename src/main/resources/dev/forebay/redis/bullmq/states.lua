-- Returns the state of a job in the BullMQ queue or the split whose keys all start with `base`, or nothing.
local function state_of(base, id)
  if redis.call('TYPE', base .. id).ok ~= 'hash' then
    return nil
  end
  for _, set in ipairs({ 'completed', 'failed', 'delayed', 'prioritized', 'waiting-children' }) do
    if redis.call('ZSCORE', base .. set, id) then
      return set
    end
  end
  -- A job that is nowhere else counts as waiting, since a search of `wait` takes longer the more jobs it has.
  local is_active = redis.call('EXISTS', base .. id .. ':lock') == 1 or redis.call('LPOS', base .. 'active', id)
  return is_active and 'active' or 'waiting'
end
