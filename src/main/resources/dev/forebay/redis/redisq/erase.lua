-- Erases the targets that are in one page of RedisQ's hash. Only a search finds a job that a reused idempotency key has
-- given a longer id, and the hash has no more jobs than workers keep in their stream.
-- @include on-time, erasing, redisq/jobs
local READ_AT_ONCE, MOST_SEARCHED, MOST_BYTES = 20, 1000, 2 ^ 22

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
end

local cursor, searched, bytes = ARGV.cursor, 0, 0
repeat
  local page = redis.call('HSCAN', policy.job, cursor, 'COUNT', READ_AT_ONCE)
  for id, json in pairs(as_table(page[2])) do
    look_at(id, json)
    bytes = bytes + #json
  end
  cursor, searched = page[1] ~= '0' and page[1], searched + READ_AT_ONCE
until not cursor or searched >= MOST_SEARCHED or bytes >= MOST_BYTES
return reply(cursor)
