-- Closes a split, and moves up to `limit` of its jobs to the queue. Once none is left, deletes the split's keys.
-- Returns how many unfinished jobs it moved, and whether more may remain.
-- @include open, bullmq/layout, bullmq/splits, bullmq/slots/slots
local id, room = ARGV.split, tonumber(ARGV.limit)
local base, split = KEYS.queue, split_base(id)
-- This is far longer than a gateway may go on believing that the split is open.
local CLOSED_FOR_MILLIS = 86400000
local PARTS = { ':logs', ':dependencies', ':processed', ':failed', ':unsuccessful' }
local OWN_KEYS = {
  'meta', 'events', 'marker', 'id', 'pc', 'stalled', 'stalled-check', 'limiter', 'repeat',
  'metrics:completed', 'metrics:completed:data', 'metrics:failed', 'metrics:failed:data',
}

-- After a delete, a full Redis lets the script write. Moving a job takes next to no memory.
redis.call('DEL', KEYS.absent)
redis.call('SET', closed_key(id), '', 'PX', CLOSED_FOR_MILLIS)

local queue = bull_queue(base)
local returned = 0

-- Returns the id that the job now has, or nothing if a worker has removed it.
local function move(job_id)
  local from = split .. job_id
  if redis.call('EXISTS', from) == 0 then
    return nil
  end
  -- A number comes from the split's own counter, and the queue's counter would reach it too. No counter gives
  -- an id such as 007 or 1e3, or one of 16 digits.
  local is_counted = #job_id < 16 and string.find(job_id, '^[1-9]%d*$')
  local clashes = is_counted or redis.call('EXISTS', base .. job_id) == 1
  local new_id = clashes and job_id .. '-split-' .. id or job_id
  redis.call('RENAME', from, base .. new_id)
  redis.call('DEL', from .. ':lock')
  if clashes then
    slots.rename(job_id, new_id)
  end
  for _, part in ipairs(PARTS) do
    if redis.call('EXISTS', from .. part) == 1 then
      redis.call('RENAME', from .. part, base .. new_id .. part)
    end
  end
  return new_id
end

-- The follow-up job of `keepLastIfActive` was acknowledged too, so the deduplication keys move with their owner.
local function move_deduplication(job_id, new_id)
  local dedup_id = redis.call('HGET', base .. new_id, 'deid')
  local from = dedup_id and deduplication_keys(split, dedup_id)
  if not from or redis.call('GET', from.owner) ~= job_id then
    return
  end
  local to = deduplication_keys(base, dedup_id)
  if redis.call('EXISTS', to.owner) == 0 then
    redis.call('SET', from.owner, new_id, 'KEEPTTL')
    redis.call('RENAME', from.owner, to.owner)
  end
  if redis.call('EXISTS', from.follow_up) == 1 and redis.call('EXISTS', to.follow_up) == 0 then
    redis.call('RENAME', from.follow_up, to.follow_up)
  end
  redis.call('DEL', from.owner, from.follow_up)
end

local function give_back(job_id, due)
  local new_id = move(job_id)
  if new_id then
    queue.readmit(new_id, tonumber(redis.call('HGET', base .. new_id, 'priority') or 0) or 0, due)
    move_deduplication(job_id, new_id)
    returned = returned + 1
  end
end

local function each_in_list(name, action)
  for _, job_id in ipairs(room > 0 and redis.call('RPOP', split .. name, room) or {}) do
    action(job_id)
    room = room - 1
  end
end

local function each_in_set(name, action)
  local found = room > 0 and redis.call('ZPOPMIN', split .. name, room) or {}
  for at = 1, #found, 2 do
    action(found[at], tonumber(found[at + 1]))
    room = room - 1
  end
end

return open_and(queue, function()
  -- This changes nothing, but a user who may not rename fails here, before a job has been taken off its list.
  redis.call('RENAME', closed_key(id), closed_key(id))

  for _, name in ipairs({ 'active', 'wait', 'paused' }) do
    each_in_list(name, give_back)
  end
  for _, name in ipairs({ 'prioritized', 'waiting-children' }) do
    each_in_set(name, function(job_id) give_back(job_id) end)
  end
  each_in_set('delayed', function(job_id, score) give_back(job_id, math.floor(score / DELAY_SLOTS)) end)
  each_in_set('failed', function(job_id, finished_on)
    local new_id = move(job_id)
    if new_id then
      redis.call('ZADD', base .. 'failed', finished_on, new_id)
    end
  end)
  each_in_set('completed', function(job_id)
    redis.call('DEL', split .. job_id)
    for _, part in ipairs(PARTS) do
      redis.call('DEL', split .. job_id .. part)
    end
  end)
  queue.close()

  if room > 0 then
    for _, name in ipairs(OWN_KEYS) do
      redis.call('DEL', split .. name)
    end
    redis.call('HDEL', SPLITS, id)
  end
  return { 'returned', returned, 'has_more', room <= 0 }
end)
