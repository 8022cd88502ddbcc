-- The jobs of a scheduler that is in an inbox. Its hash has the id of the latest to leave as `moved`.
-- @include bullmq/inbox/ids
local function hash_of_scheduler(job)
  return inbox .. 'repeat:' .. job.scheduler
end

-- BullMQ makes a job only when the one before is taken, so that they do not pile up.
local function follows_waiting_job(job)
  local previous = redis.call('HGET', hash_of_scheduler(job), 'moved')
  local base = previous and base_with(previous)
  return base and redis.call('HEXISTS', base .. previous, 'processedOn') == 0
end

local function note_moved(job, key)
  redis.call('HSET', key, 'delay', '0')
  if redis.call('EXISTS', hash_of_scheduler(job)) == 1 then
    redis.call('HSET', hash_of_scheduler(job), 'moved', job.id)
  end
  -- A worker of version 5 would take an id of five parts for a repeatable job's, and make further jobs by itself.
  if string.find(job.scheduler, ':.*:.*:.*:') and string.find(job.id, 'repeat:' .. job.scheduler, 1, true) == 1 then
    redis.call('HSET', key, 'opts', job.opts)
    redis.call('HDEL', key, 'rjk')
  end
end
