-- Removes a job that no worker has taken, or with `finished` one that has finished too. See Cancellation.java for the
-- results.
-- @include on-time, bullmq/state, bullmq/removal
local found = state()
local is_finished = found == 'completed' or found == 'failed'
if not found then
  return 'not_found'
elseif found == 'active' or (is_finished and ARGV.finished ~= 'true') then
  return found
elseif is_linked(base, id, found) then
  return 'linked'
end
delete_job(base, id, unlist(base, id, found))
return is_finished and 'removed' or 'cancelled'
