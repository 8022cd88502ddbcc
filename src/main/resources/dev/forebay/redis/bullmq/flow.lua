-- Adds a flow, whole or not at all. Its root's data has all the jobs, as FlowRows.java writes them, parents first.
-- @include bullmq/parents

-- Returns the letter that keeps the flow out, if any does. As in BullMQ, a child may be a job that is there already.
local function obstacle_to(job)
  local key = job.base .. job.id
  local found = redis.call('TYPE', key).ok
  if not queue_at(job.base) or (found ~= 'none' and found ~= 'hash') then
    return 'w'
  elseif found == 'hash' and not job.has_chosen_id then
    -- The id comes from an idempotency key that an earlier flow had too.
    job.told_key, job.id = key, job.id .. '-' .. job.timestamp
    return obstacle_to(job)
  end
  job.exists = found == 'hash'
  local parent_key = job.exists and redis.call('HGET', key, 'parentKey')
  return job.exists and (job.is_parent or (parent_key and redis.call('EXISTS', parent_key) == 1)) and 'c'
end

local function add_child(job)
  local key, parent_key = job.base .. job.id, job.parent.base .. job.parent.id
  local parent_queue = string.sub(job.parent.base, 1, -2)
  job.opts = '{"parent":' .. cjson.encode({ id = job.parent.id, queue = parent_queue }) .. ',' .. job.opts:sub(2)
  queue_at(job.base).add(job)
  job.link.id, job.link.queueKey = job.parent.id, parent_queue
  redis.call('HSET', key, 'parentKey', parent_key, 'parent', cjson.encode(job.link))
  if job.told_key then
    redis.call('HSET', job.told_key, 'laterId', job.id)
  elseif job.exists and redis.call('ZSCORE', job.base .. 'completed', job.id) then
    redis.call('HSET', parent_key .. ':processed', key, redis.call('HGET', key, 'returnvalue') or 'null')
    redis.call('SREM', parent_key .. ':dependencies', key)
    release_if_childless(job.parent.base, job.parent.id)
  end
end

local function add_flow(row)
  local flow = cjson.decode(row.data)
  local root = {
    base = KEYS.queue, id = row.id, name = row.name, data = flow.data, opts = row.opts, timestamp = row.timestamp,
    plan = row.plan, is_parent = true,
  }
  for _, job in ipairs(flow.children) do
    job.parent, job.timestamp, job.guard = flow.children[job.parent] or root, row.timestamp, {}
    row.result = obstacle_to(job)
    if row.result then
      return
    end
  end
  -- Only a flow needs this command, so it comes first: if it is denied, nothing has been written.
  for _, job in ipairs(flow.children) do
    redis.call('SADD', job.parent.base .. job.parent.id .. ':dependencies', job.base .. job.id)
  end
  queue_at(root.base).add(root)
  row.result = 'e'
  for _, job in ipairs(flow.children) do
    add_child(job)
  end
  close_queues()
end
