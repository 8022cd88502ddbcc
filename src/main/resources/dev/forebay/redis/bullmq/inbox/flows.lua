-- A flow's jobs know each other by their keys, which a move changes.
-- @include bullmq/parents, bullmq/inbox/ids
local function set_parent(child, job)
  local link = cjson.decode(redis.call('HGET', child, 'parent'))
  link.id, link.queueKey = job.id, string.sub(KEYS.queue, 1, -2)
  redis.call('HSET', child, 'parentKey', KEYS.queue .. job.id, 'parent', cjson.encode(link), 'addedUnder', job.from)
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
        set_parent(child, job)
      end
    end
  end
end

-- A repeat of its flow can give a parent new children once it is ready. Only a failure lets one go on without them.
local function waits_again(key)
  return redis.call('EXISTS', key .. ':dependencies') == 1 and redis.call('HEXISTS', key, 'defa') == 0
    and redis.call('EXISTS', key .. ':failed', key .. ':unsuccessful') == 0
end

local relieved = {}

-- As in BullMQ, the job that has a child's id already takes its place. Returns false if that is another parent's.
local function stand_in_for(job)
  local key, link_text = KEYS.queue .. job.id, redis.call('HGET', job.from, 'parent')
  local link = table_in(link_text)
  local base, other = link.id and link.queueKey .. ':', redis.pcall('HGET', key, 'parentKey')
  local is_repeated_flow = redis.pcall('HGET', key, 'addedUnder') == job.parent_key
  local is_taken = other and other ~= job.parent_key and (other.err or redis.call('EXISTS', other) == 1)
  if not base or redis.call('EXISTS', key) == 0 or (is_taken and not is_repeated_flow) then
    return false
  end
  if redis.call('EXISTS', job.parent_key) == 0 then
    return true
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

-- A parent may enter the inbox's list, so this waits until the moved jobs have been taken off that by their indexes.
local function release_relieved_parents()
  -- BullMQ leaves a repeated parent without children if they all name the one that has moved.
  for _, id in ipairs(looks_at('parents') and redis.call('ZRANGE', inbox .. 'waiting-children', -PAGE, -1) or {}) do
    release_if_childless(inbox, id)
  end
  for _, parent in ipairs(relieved) do
    release_if_childless(unpack(parent))
  end
  close_queues()
end
