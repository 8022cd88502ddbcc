-- A queue that is one Redis stream per priority.
-- @include prelude, stream/keys, stream/retention, bullmq/mirror/copying
local queue = {}
do
  local MOST_PRIORITIES = 1000
  local refusals, remove_acknowledged = { ['0'] = false }, nil

  function queue.open()
    return wrong_type(KEYS.queue, 'stream')
  end

  -- Returns false if the priority's stream can take jobs, and otherwise the result that all its jobs get.
  local function open_priority(priority)
    local stream = stream_of(priority)
    if wrong_type(stream, 'stream') then
      return 'w'
    end
    if not redis.call('ZSCORE', PRIORITIES, priority) then
      if redis.call('ZCARD', PRIORITIES) + 1 >= MOST_PRIORITIES then
        return 'p'
      end
      -- Every group joins the new stream now. Otherwise one could acknowledge an entry, and have it removed, before
      -- another knew of the stream.
      for _, group in ipairs(groups_of(KEYS.queue)) do
        create_group(stream, group.name, '0')
      end
      redis.call('ZADD', PRIORITIES, priority, priority)
    end
    return false
  end

  -- A copy is a plain job, with as many attempts as a consumer group would make.
  local function place_copy(base, job)
    redis.call('HSET', base .. job.id, 'name', job.name, 'data', job.data, 'timestamp', job.timestamp,
      'opts', cjson.encode({ attempts = policy.attempts, backoff = policy.backoff }))
    redis.call('LPUSH', base .. 'wait', job.id)
    redis.call('ZADD', base .. 'marker', 0, '0')
    redis.call('XADD', base .. 'events', 'MAXLEN', '~', 1000, '*', 'event', 'waiting', 'jobId', job.id)
  end

  function queue.add(job)
    local priority = job.plan.priority
    -- Nobody would read the retries of a group that has been deleted.
    if job.plan.group and redis.call('HEXISTS', HTTP_GROUPS, job.plan.group) == 0 then
      job.result = 'g'
      return
    end
    if refusals[priority] == nil then
      refusals[priority] = open_priority(priority)
    end
    if refusals[priority] then
      job.result = refusals[priority]
      return
    elseif job.plan.group then
      add_retry(job.plan.group, priority, job, 0)
    else
      redis.call('XADD', stream_of(priority), '*', 'id', job.id, 'name', job.name, 'data', job.data,
        'timestamp', job.timestamp)
    end
    job.result = 'e'
    if job.guard.mirrors then
      copy_to_mirrors(job, place_copy)
    end
  end

  function queue.room(wanted)
    local free, removable = policy.waiting_limit - total_length(), 0
    if free < wanted then
      removable, remove_acknowledged = retention.find(math.min(wanted - free, 2 * wanted))
    end
    return free + removable
  end

  function queue.takes_room(job)
    return not job.plan.group
  end

  function queue.close()
    if remove_acknowledged then
      remove_acknowledged(total_length() - policy.waiting_limit)
    end
  end

  -- The queue is dry when each stream is empty, or has consumer groups of which none has anything left to read.
  function queue.is_dry()
    for _, priority in ipairs(priorities_in_use()) do
      local stream = stream_of(priority)
      local groups = groups_of(stream)
      if #groups == 0 and redis.call('XLEN', stream) > 0 then
        return false
      end
      for _, group in ipairs(groups) do
        if first_unread(stream, group) then
          return false
        end
      end
    end
    return true
  end
end
