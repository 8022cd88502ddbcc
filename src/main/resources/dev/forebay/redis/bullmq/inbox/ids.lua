-- An inbox and its queue each number jobs from a counter, and BullMQ writes over a job whose number comes up again. So
-- the two counters are kept in step. If both are in use at once, the inbox's goes on from `APART`.
-- @include bullmq/parts, bullmq/with-splits, bullmq/inbox/lines
local APART = 10 ^ 12
local highest = {}

local function raise_counter(base, number)
  if number > (tonumber(redis.call('GET', base .. 'id')) or 0) then
    redis.call('SET', base .. 'id', string.format('%d', number))
  end
end

local function note_id(base, id)
  if is_counted(id) and tonumber(id) < APART then
    highest[base] = math.max(highest[base] or 0, tonumber(id))
  end
end

-- For a job that is no repeat of the one that has its id.
local function free_id(id)
  if is_counted(id) then
    raise_counter(inbox, APART)
  end
  local free, tries = id .. '-inbox', 1
  while queue.has(free) do
    tries = tries + 1
    free = id .. '-inbox-' .. tries
  end
  return free
end

local function align_counters()
  for base, number in pairs(highest) do
    raise_counter(base, number)
  end
  raise_counter(inbox, tonumber(redis.call('GET', KEYS.queue .. 'id')) or 0)
end
