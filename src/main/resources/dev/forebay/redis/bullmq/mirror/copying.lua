-- Gives a job's copy to each mirror that its guard names. Whatever goes wrong there does not concern the job.
-- @include memory, bullmq/mirror/copies

-- One call makes only so many copies, so that mirrors do not keep Redis from the jobs.
local mirror_sizes, copies_left, copy_bytes_left = {}, 1000, 2 ^ 24

-- Together, a queue's mirrors take no more than a tenth of the memory that is free. A closed one has no size.
local function size_of_mirror(base)
  if redis.call('EXISTS', mirror_key(base, 'closed')) == 0 then
    redis.call('HSET', MIRRORS, base, '')
    local used, limit = read_memory()
    return math.min(2 ^ 24, limit > 0 and (limit - used) / 10 / redis.call('HLEN', MIRRORS) or math.huge)
  end
end

local function add_copy(base, job, place)
  local MOST_COPIES, OVERHEAD = 1000, 800
  mirror_sizes[base] = mirror_sizes[base] or size_of_mirror(base)
  local most_bytes, copies, tally = mirror_sizes[base], mirror_key(base, 'copies'), mirror_key(base, 'tally')
  local size = #job.data + #job.opts + OVERHEAD
  local function count_if(is_dropped)
    return is_dropped and redis.call('HINCRBY', tally, 'dropped', 1)
  end
  if not most_bytes or count_if(size > math.min(most_bytes, copy_bytes_left) or copies_left == 0) then
    return
  end
  copies_left, copy_bytes_left = copies_left - 1, copy_bytes_left - size
  count_if(drop_copy(base, job.id))
  redis.call('HINCRBY', tally, 'bytes', size)
  redis.call('HSET', tally, ':' .. job.id, size)
  local length = redis.call('RPUSH', copies, job.id)
  place(base, job)
  for _ = 1, length do
    if length <= MOST_COPIES and tonumber(redis.call('HGET', tally, 'bytes')) <= most_bytes then
      return
    end
    -- A copy that a worker has now keeps its place.
    local id = redis.call('LRANGE', copies, 0, 0)[1]
    if redis.call('EXISTS', base .. id .. ':lock') == 1 then
      redis.call('LREM', copies, 1, id)
      redis.call('RPUSH', copies, id)
    else
      count_if(drop_copy(base, id))
      length = length - 1
    end
  end
end

-- `place(base, job)` writes the copy as a BullMQ job.
local function copy_to_mirrors(job, place)
  for _, base in ipairs(job.guard.mirrors) do
    pcall(add_copy, base, job, place)
  end
end
