-- Returns up to `limit` jobs in a state, past the first `offset`, and of one group unless that is empty. `next` is the
-- offset to go on from, if any may remain.
-- @include bullmq/browsing
local state, group, offset, limit = ARGV.state, ARGV.group, tonumber(ARGV.offset), tonumber(ARGV.limit)
local MOST_SEARCHED, LONGEST_TEXT = 2000, 1024

local searched = group == '' and limit or MOST_SEARCHED
local ids, jobs = ids_in(state, offset, searched + 1), {}
for at, id in ipairs(ids) do
  if #jobs == limit or at > searched then
    return { 'jobs', jobs, 'next', offset + at - 1 }
  end
  local own_group = group_of(id)
  if group == '' or own_group == group then
    local name, priority, timestamp, reason =
      unpack(redis.call('HMGET', base .. id, 'name', 'priority', 'timestamp', 'failedReason'))
    jobs[#jobs + 1] = {
      'id', id, 'name', name or '', 'priority', tonumber(priority) or 0, 'group', own_group,
      'timestamp', tonumber(timestamp) or 0, 'error', reason and string.sub(reason, 1, LONGEST_TEXT),
    }
  end
end
return { 'jobs', jobs, 'next', false }
