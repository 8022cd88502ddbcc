-- A job of a group with a concurrency has a slot, from its entry into the queue or a split until it has ended.
--
-- SLOTS maps the job's id to its state, its group and its deduplication id. BY_GROUP has the same slots in the order of
-- group and state. CHANGED_GROUPS has the groups that the outbox must hear of.
-- @include bullmq/slots/keys
local BY_GROUP, UNFINISHED, FAILED = SLOTS .. ':by-group', 'u', 'f'
local slots = {}

-- The members of BY_GROUP for one state, or with empty text for all.
function slots.range(group, state)
  return '[' .. group .. '\0' .. state, '(' .. group .. '\0' .. state .. '\255'
end

function slots.count(group, state)
  return redis.call('ZLEXCOUNT', BY_GROUP, slots.range(group, state))
end

function slots.read(id)
  return string.match(redis.call('HGET', SLOTS, id) or '', '^(.)([^%z]*)%z(.*)$')
end

-- The last slot takes the cursor with it, unless another is about to be put.
function slots.free(id, keeps_cursor)
  local state, group = slots.read(id)
  if state then
    redis.call('ZADD', CHANGED_GROUPS, 0, group)
    redis.call('ZREM', BY_GROUP, group .. '\0' .. state .. id)
    redis.call('HDEL', SLOTS, id)
    if not keeps_cursor and redis.call('EXISTS', BY_GROUP) == 0 then
      redis.call('DEL', SLOTS)
    end
  end
end

-- Replaces any slot with that id, which an earlier job may have had too.
function slots.put(id, state, group, dedup_id)
  slots.free(id, true)
  redis.call('ZADD', CHANGED_GROUPS, 0, group)
  redis.call('ZADD', BY_GROUP, 0, group .. '\0' .. state .. id)
  redis.call('HSET', SLOTS, id, state .. group .. '\0' .. dedup_id)
  if redis.call('HEXISTS', SLOTS, CURSOR) == 0 then
    local last = redis.call('XREVRANGE', KEYS.queue .. 'events', '+', '-', 'COUNT', 1)[1]
    redis.call('HSET', SLOTS, CURSOR, last and last[1] or '0-0')
    redis.call('PERSIST', CHANGED_GROUPS)
  end
end

function slots.rename(id, new_id)
  if slots.read(id) then
    slots.put(new_id, slots.read(id))
    slots.free(id)
  end
end
