-- A BullMQ queue with its splits. A job goes to the split that its guard names, unless that has closed.
-- @include bullmq/layout, bullmq/splits, bullmq/mirror/copying
local queue = bull_queue(KEYS.queue)
do
  local add, has, close, splits, mirrors = queue.add, queue.has, queue.close, {}, {}

  local function open_split(id)
    local split = redis.call('EXISTS', closed_key(id)) == 0 and bull_queue(split_base(id))
    if not split or split.open() then
      return false
    end
    register_split(id)
    return split
  end

  -- Deduplication has let the job through already.
  local function place_copy(base, job)
    if not mirrors[base] then
      redis.call('HSET', base .. 'meta', 'opts.maxLenEvents', 1000)
      mirrors[base] = bull_queue(base)
      mirrors[base].open()
    end
    local plan = setmetatable({ dedup = false }, { __index = job.plan })
    mirrors[base].add(setmetatable({ plan = plan, from = false }, { __index = job }))
  end

  function queue.has(id)
    return has(id) or split_with(id)
  end

  function queue.add(job)
    if split_with(job.id) then
      job.result = 'd'
      return
    end
    local id = job.guard.split and not has(job.id) and job.guard.split
    if id and splits[id] == nil then
      splits[id] = open_split(id)
    end
    local add_there = id and splits[id] and splits[id].add or add
    add_there(job)
    if job.guard.mirrors and job.result == 'e' then
      copy_to_mirrors(job, place_copy)
    end
  end

  local function is_earlier(id, timestamp)
    local base = id and base_with(id)
    return (base and tonumber(redis.pcall('HGET', base .. id, 'timestamp')) or 0) < timestamp
  end

  -- The senders of two jobs have been told `id`. From now on it means the later job: state.lua follows `laterId`.
  function queue.forward(id, later_id, timestamp)
    local key = (base_with(id) or KEYS.queue) .. id
    if redis.call('TYPE', key).ok == 'hash' and is_earlier(id, timestamp)
      and is_earlier(redis.call('HGET', key, 'laterId'), timestamp) then
      redis.call('HSET', key, 'laterId', later_id)
    end
  end

  function queue.close()
    close()
    for _, mirror in pairs(mirrors) do
      pcall(mirror.close)
    end
    for _, split in pairs(splits) do
      if split then
        split.close()
      end
    end
  end
end
