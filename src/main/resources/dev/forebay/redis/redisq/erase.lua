-- Erases the targets that are in one page of RedisQ's hash. Only a search finds a job that a reused idempotency key has
-- given a longer id, and the hash has no more jobs than workers keep in their stream.
-- @include on-time, erasing, scan, redisq/jobs
local MOST_SEARCHED = 1000

local function look_at(id, json)
  local is_meant = false
  for _, told in ipairs({ id, plain_id_in(id) }) do
    for _, target in ipairs(targets_by_id[told] or {}) do
      if has_timestamp(target, first_timestamp(json)) then
        is_meant = state_of(id) ~= 'active'
        report(target, is_meant and 'removed' or 'active')
      end
    end
  end
  if is_meant then
    delete_job(id, json)
  end
  return #json
end

return reply(scan('HSCAN', policy.job, ARGV.cursor, MOST_SEARCHED, look_at))
