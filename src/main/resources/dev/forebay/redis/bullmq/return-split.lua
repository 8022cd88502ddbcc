-- Closes a split, and moves up to `limit` of its jobs to the queue. Once none is left, deletes the split's keys.
-- Returns how many unfinished jobs it moved, and whether more may remain.
-- @include open, bullmq/readying, bullmq/splits, bullmq/slots/slots, bullmq/closing
local id = ARGV.split
local base, split = KEYS.queue, split_base(id)
local queue, temporary = bull_queue(base), closing(split, closed_key(id))
local returned = 0

-- Returns the id that the job now has, or nothing if a worker has removed it.
local function move(job_id)
  local from = split .. job_id
  if redis.call('EXISTS', from) == 0 then
    return nil
  end
  -- Unless an inbox gave it, a number comes from the split's own counter, and the queue's counter would reach it too.
  local keeps_id = redis.call('HDEL', from, 'keepsId') == 1
  local clashes = (is_counted(job_id) and not keeps_id) or redis.call('EXISTS', base .. job_id) == 1
  local new_id = clashes and job_id .. '-split-' .. id or job_id
  -- A laptop's stalls do not count against the job.
  redis.call('HDEL', from, 'stc')
  redis.call('RENAME', from, base .. new_id)
  redis.call('DEL', from .. ':lock')
  if clashes then
    slots.rename(job_id, new_id)
  end
  rename_parts(from, base .. new_id)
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

local function readmit(job_id, due)
  if due then
    queue.place_delayed(job_id, due)
    return queue.emit('delayed', job_id, 'delay', due)
  end
  make_ready(queue, job_id)
  queue.emit('waiting', job_id)
end

local function give_back(job_id, due)
  local new_id = move(job_id)
  if new_id then
    readmit(new_id, due)
    move_deduplication(job_id, new_id)
    returned = returned + 1
  end
end

return open_and(queue, function()
  -- This changes nothing, but a user who may not rename fails here, before a job has been taken off its list.
  redis.call('RENAME', closed_key(id), closed_key(id))

  for _, name in ipairs({ 'active', 'wait', 'paused' }) do
    temporary.each_in_list(name, give_back)
  end
  for _, name in ipairs({ 'prioritized', 'waiting-children' }) do
    temporary.each_in_set(name, function(job_id) give_back(job_id) end)
  end
  temporary.each_in_set('delayed', function(job_id, score) give_back(job_id, math.floor(score / DELAY_SLOTS)) end)
  temporary.each_in_set('failed', function(job_id, finished_on)
    local new_id = move(job_id)
    if new_id then
      redis.call('ZADD', base .. 'failed', finished_on, new_id)
    end
  end)
  queue.close()

  local has_more = temporary.finish()
  if not has_more then
    redis.call('HDEL', SPLITS, id)
  end
  return { 'returned', returned, 'has_more', has_more }
end)
