-- Counts the jobs of one group, or all if that is empty: the active, the delayed, and the ready ones by priority.
-- The counts are whole unless there were too many jobs or priorities to look at.
-- @include bullmq/scores, bullmq/browsing
local group = ARGV.group
local MOST_PRIORITIES, MOST_SEARCHED = 1000, 10000
local ready, is_whole = {}, true

local function count_all()
  ready[0] = size_of('wait') + size_of('paused')
  local from = 0
  for _ = 1, MOST_PRIORITIES do
    local score = redis.call('ZRANGEBYSCORE', base .. 'prioritized', from, '+inf', 'WITHSCORES', 'LIMIT', 0, 1)[2]
    if not score then
      return
    end
    local priority = math.floor(score / PRIORITY_SLOTS)
    from = (priority + 1) * PRIORITY_SLOTS
    ready[priority] = (ready[priority] or 0) + redis.call('ZCOUNT', base .. 'prioritized', score, from - 1)
  end
  is_whole = false
end

local function of_group(state)
  local ids, own = ids_in(state, 0, MOST_SEARCHED), {}
  is_whole = is_whole and #ids < MOST_SEARCHED
  for _, id in ipairs(ids) do
    own[#own + 1] = group_of(id) == group and id or nil
  end
  return own
end

local active, delayed
local others = {}
if group == '' then
  count_all()
  active, delayed = size_of('active'), size_of('delayed')
  others = {
    'waitingChildren', size_of('waiting-children'), 'completed', size_of('completed'), 'failed', size_of('failed'),
  }
else
  for _, id in ipairs(of_group('waiting')) do
    local priority = tonumber(redis.call('HGET', base .. id, 'priority')) or 0
    ready[priority] = (ready[priority] or 0) + 1
  end
  active, delayed = #of_group('active'), #of_group('delayed')
end
local priorities = {}
for priority, count in pairs(ready) do
  priorities[#priorities + 1] = count > 0 and { 'priority', priority, 'count', count } or nil
end
return { 'ready', priorities, 'active', active, 'delayed', delayed, 'others', others, 'is_whole', is_whole }
