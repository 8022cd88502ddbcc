-- A job of a group with a concurrency has a slot, from its entry into the queue or a split until it has ended.
--
-- SLOTS maps the job's id to its state, its group and its deduplication id. BY_GROUP has the same slots in the order of
-- group and state, the failed ones first. CHANGED_GROUPS has the groups that the outbox must hear of.
-- @include bullmq/slots/keys
local BY_GROUP, UNFINISHED, FAILED = SLOTS .. '::by-group', 'u', 'f'
local slots = {}
do
  local has_cursor

  -- Without a state, the range covers both.
  local function range(group, state)
    local from = group .. '\0' .. (state or '')
    return '[' .. from, '(' .. from .. '\255'
  end

  -- Returns the ids of the group's first jobs, and whether the first has failed.
  function slots.jobs(group, most, state)
    local from, to = range(group, state)
    local ids = redis.call('ZRANGE', BY_GROUP, from, to, 'BYLEX', 'LIMIT', '0', most)
    local has_failed = ids[1] and string.sub(ids[1], #group + 2, #group + 2) == FAILED
    for at, member in ipairs(ids) do
      ids[at] = string.sub(member, #group + 3)
    end
    return ids, has_failed
  end

  -- Returns the number of the group's unfinished jobs, its first job, and whether that has failed.
  function slots.of(group)
    local ids, has_failed = slots.jobs(group, '2')
    local count = ids[2] and redis.call('ZLEXCOUNT', BY_GROUP, range(group, UNFINISHED)) or has_failed and 0 or #ids
    return count, ids[1], has_failed
  end

  function slots.read(id)
    return string.match(redis.call('HGET', SLOTS, id) or '', '^(.)([^%z]*)%z(.*)$')
  end

  -- Takes what `read` has returned.
  function slots.free(id, state, group)
    if state then
      redis.call('ZADD', CHANGED_GROUPS, '0', group)
      redis.call('ZREM', BY_GROUP, group .. '\0' .. state .. id)
      redis.call('HDEL', SLOTS, id)
    end
  end

  -- Replaces any slot with that id, which an earlier job may have had too.
  function slots.put(id, state, group, dedup_id)
    slots.free(id, slots.read(id))
    redis.call('ZADD', CHANGED_GROUPS, '0', group)
    if not has_cursor and redis.call('HEXISTS', SLOTS, CURSOR) == 0 then
      local last = redis.call('XREVRANGE', KEYS.queue .. 'events', '+', '-', 'COUNT', 1)[1]
      redis.call('HSET', SLOTS, CURSOR, last and last[1] or '0-0')
      redis.call('PERSIST', CHANGED_GROUPS)
    end
    has_cursor = true
    redis.call('HSET', SLOTS, id, state .. group .. '\0' .. dedup_id)
    redis.call('ZADD', BY_GROUP, '0', group .. '\0' .. state .. id)
  end

  function slots.rename(id, new_id)
    if slots.read(id) then
      slots.put(new_id, slots.read(id))
      slots.free(id, slots.read(id))
    end
  end
end
