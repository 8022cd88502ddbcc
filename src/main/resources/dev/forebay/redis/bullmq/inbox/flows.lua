-- A flow's jobs know each other by their keys, which a move changes.
-- @include bullmq/parents, bullmq/inbox/ids
local function set_parent(child, base, id)
  local link = cjson.decode(redis.call('HGET', child, 'parent'))
  link.id, link.queueKey = id, string.sub(base, 1, -2)
  redis.call('HSET', child, 'parentKey', base .. id, 'parent', cjson.encode(link))
end

local function rename_dependency(job, to)
  local siblings = job.parent_key .. ':dependencies'
  if redis.call('SISMEMBER', siblings, job.from) == 1 then
    redis.call('SADD', siblings, to)
    redis.call('SREM', siblings, job.from)
  end
end

-- A child that has finished can be retried, so it too must know where its parent is.
local function relink(job, to)
  if job.parent_key then
    rename_dependency(job, to)
  end
  for _, children in ipairs({
    redis.call('SMEMBERS', to .. ':dependencies'), redis.call('ZRANGE', to .. ':unsuccessful', 0, -1),
    redis.call('HKEYS', to .. ':failed'), redis.call('HKEYS', to .. ':processed'),
  }) do
    for _, child in ipairs(children) do
      if redis.pcall('HGET', child, 'parentKey') == job.from then
        set_parent(child, KEYS.queue, job.id)
      end
    end
  end
end

local relieved = {}

-- As in BullMQ, the job that has a child's id already takes its place. Returns false if that is another parent's.
local function stand_in_for(job)
  local key, link_text = KEYS.queue .. job.id, redis.call('HGET', job.from, 'parent')
  local link = table_in(link_text)
  local base, other = link.id and link.queueKey .. ':', redis.pcall('HGET', key, 'parentKey')
  local is_repeated_flow = base == inbox and other == KEYS.queue .. link.id
  local is_taken = other and other ~= job.parent_key and (other.err or redis.call('EXISTS', other) == 1)
  if not base or redis.call('EXISTS', key) == 0 or (is_taken and not is_repeated_flow) then
    return false
  end
  local has_completed = redis.call('ZSCORE', KEYS.queue .. 'completed', job.id)
  if not is_taken then
    redis.call('HSET', key, 'parentKey', job.parent_key, 'parent', link_text)
  end
  if has_completed then
    redis.call('HSET', job.parent_key .. ':processed', key, redis.call('HGET', key, 'returnvalue') or 'null')
  elseif not is_taken then
    rename_dependency(job, key)
  end
  redis.call('SREM', job.parent_key .. ':dependencies', job.from)
  relieved[#relieved + 1] = { base, link.id }
  return true
end

-- A parent may enter the inbox's list, so this must wait until the moved jobs have been taken off that by their indexes.
local function release_relieved_parents()
  for _, parent in ipairs(relieved) do
    release_if_childless(unpack(parent))
  end
  close_queues()
end
