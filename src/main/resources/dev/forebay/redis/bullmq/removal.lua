-- Removes a job from the BullMQ queue or the split whose keys all start with `base`.
-- @include bullmq/deduplication

-- Whether the job is part of a flow or a schedule.
local function is_linked(base, id, found)
  local key = base .. id
  local parent, scheduler = unpack(redis.call('HMGET', key, 'parentKey', 'rjk'))
  return found == 'waiting-children' or parent or scheduler
    or redis.call('EXISTS', key .. ':dependencies', key .. ':processed') > 0
end

-- Takes the job off its list or set, and returns the name of that.
local function unlist(base, id, found)
  if found ~= 'waiting' then
    redis.call('ZREM', base .. found, id)
    return found
  elseif redis.call('LREM', base .. 'wait', 1, id) == 1 then
    return 'wait'
  end
  return redis.call('LREM', base .. 'paused', 1, id) == 1 and 'paused' or 'unknown'
end

-- Deletes a job that has been taken off `previous`. Returns the fields of the follow-up that went with it, if one did.
local function delete_job(base, id, previous)
  local key, follow_up = base .. id, nil
  local dedup_id = redis.call('HGET', key, 'deid')
  local dedup = dedup_id and deduplication_keys(base, dedup_id)
  redis.call('DEL', key, key .. ':logs', key .. ':failed', key .. ':unsuccessful')
  if dedup and redis.call('GET', dedup.owner) == id then
    local name, data, opts, own_id = unpack(redis.call('HMGET', dedup.follow_up, 'name', 'data', 'opts', 'jid'))
    follow_up = data and { id = own_id, name = name, data = data, opts = opts }
    redis.call('DEL', dedup.owner, dedup.follow_up)
  end
  if dedup and redis.call('HGET', dedup.late, 'owner') == id then
    redis.call('DEL', dedup.late)
  end
  local most = redis.call('HGET', base .. 'meta', 'opts.maxLenEvents') or 10000
  redis.call('XADD', base .. 'events', 'MAXLEN', '~', most, '*', 'event', 'removed', 'jobId', id, 'prev', previous)
  return follow_up
end
