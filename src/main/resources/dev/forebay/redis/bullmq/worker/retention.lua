-- BullMQ's `removeOnComplete` and `removeOnFail`.
-- @include decoding, bullmq/worker/active
local KEEP_ALL, KEEP_NONE = {}, { count = 0 }

-- A limit that has been lowered is reached over several calls, so that none takes long.
local removals_left = 5000

local function retention_of(option)
  if type(option) == 'table' then
    return { count = tonumber(option.count), age = tonumber(option.age), limit = tonumber(option.limit) }
  end
  return type(option) == 'number' and { count = option } or option == true and KEEP_NONE or KEEP_ALL
end

-- A failed child holds its parent back only for as long as it is there.
local function forget_child(key, parent)
  if redis.call('SREM', parent.key .. ':dependencies', key) == 1
    and redis.call('EXISTS', parent.key .. ':dependencies') == 0 and queue_at(parent.base)
    and redis.call('ZSCORE', parent.base .. 'waiting-children', parent.id) then
    queue_at(parent.base).place_ready(parent.id, 0, true)
    redis.call('ZREM', parent.base .. 'waiting-children', parent.id)
    queue_at(parent.base).emit('waiting', parent.id, 'prev', 'waiting-children')
  end
end

local function delete_finished(key, parent, has_completed)
  redis.call('DEL', key, key .. ':logs', key .. ':processed', key .. ':failed')
  -- A job cannot complete while it has either of these.
  if not has_completed then
    redis.call('DEL', key .. ':dependencies', key .. ':unsuccessful')
  end
  if parent then
    attempt(forget_child, key, parent)
  end
end

-- Reads a job's field `parent`, if it has one.
local function parent_in(field)
  local parent = field and table_in(field)
  if parent and type(parent.queueKey) == 'string' and parent.id then
    parent.base = parent.queueKey .. ':'
    parent.key = parent.base .. tostring(parent.id)
    return parent
  end
end

local function remove_from(set, ids)
  removals_left = removals_left - #ids
  for _, id in ipairs(ids) do
    delete_finished(base .. id, parent_in(redis.call('HGET', base .. id, 'parent')))
    redis.call('ZREM', set, id)
  end
end

local function remove_older(set, keep)
  if keep.age then
    local most = math.floor(math.min(keep.limit or 1000, removals_left))
    remove_from(set, redis.call('ZREVRANGEBYSCORE', set, now - keep.age * 1000, '-inf', 'LIMIT', 0,
      most < 0 and removals_left or most))
  end
  local surplus = keep.count and keep.count > 0 and math.min(redis.call('ZCARD', set) - keep.count, removals_left) or 0
  if surplus >= 1 then
    remove_from(set, redis.call('ZRANGE', set, 0, math.floor(surplus) - 1))
  end
end
