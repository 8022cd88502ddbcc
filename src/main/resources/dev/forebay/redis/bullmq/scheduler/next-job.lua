-- Adds a scheduler's next job, as of the moment `at`. Its `opts` lack the id and the delay, which are only known here.
-- @include open, bullmq/layout, bullmq/scheduler/keys
local id, at = ARGV.id, tonumber(ARGV.at)
local queue, hash, previous = bull_queue(base), hash_of(id), due_of(id)

-- The first of the times `offset` past a multiple of `every` that is still to come.
local function next_slot(every, offset)
  local slot = math.floor(at / every) * every + offset
  return slot > at and slot or slot + every
end

-- Times that have been missed are skipped.
local function slot_after(last, every, offset)
  return last + every >= at and last + every or next_slot(every, offset)
end

local function is_taken(due)
  return redis.call('EXISTS', base .. job_id_of(id, due)) == 1
end

local function add_job(due)
  local job_id, delay, plan = job_id_of(id, due), math.max(0, due - at), cjson.decode(ARGV.plan)
  local name, data = unpack(redis.call('HMGET', hash, 'name', 'data'))
  plan.delay, plan.delay_text = delay, string.format('%d', delay)
  redis.call('ZADD', schedulers, due, id)
  queue.add({
    id = job_id, name = name or id, data = data or '{}', timestamp = ARGV.at, plan = plan, guard = {},
    opts = '{"jobId":' .. cjson.encode(job_id) .. ',"delay":' .. plan.delay_text .. ',' .. string.sub(ARGV.opts, 2),
  })
  redis.call('HSET', base .. job_id, 'rjk', id)
  queue.close()
end
