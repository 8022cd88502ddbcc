-- The mirrors of a queue of any type. Each is a BullMQ queue of copies, whose keys all start with its `base`.
local MIRRORS = 'forebay:' .. string.gsub(KEYS.queue, ':$', '') .. ':mirrors'

-- `copies` lists the ids, the oldest first. `tally` has each one's size, the `bytes` of all, and the number `dropped`.
local function mirror_key(base, name)
  return 'forebay:' .. base .. name
end

-- Returns whether the copy had yet to run.
local function drop_copy(base, id)
  local tally, key, unfinished = mirror_key(base, 'tally'), base .. id, 0
  local size = redis.call('HGET', tally, ':' .. id)
  if size then
    for _, list in ipairs({ 'wait', 'paused', 'active' }) do
      unfinished = unfinished + redis.call('LREM', base .. list, -1, id)
    end
    for at, set in ipairs({ 'prioritized', 'delayed', 'completed', 'failed' }) do
      unfinished = unfinished + redis.call('ZREM', base .. set, id) * (at <= 2 and 1 or 0)
    end
    redis.call('DEL', key, key .. ':logs', key .. ':lock')
    redis.call('LREM', mirror_key(base, 'copies'), 1, id)
    redis.call('HDEL', tally, ':' .. id)
    redis.call('HINCRBY', tally, 'bytes', -size)
  end
  return unfinished > 0
end
