-- Reads and removes the jobs in RedisQ's hash. Their JSON is not decoded: what is needed follows the data.
-- @include redisq/queue
local MOST_ACTIVE = 10000
local active

local function active_ids()
  local ids = {}
  for _, stream in ipairs(streams()) do
    for _, group in ipairs(redis.call('XLEN', stream) > 0 and read_groups(stream) or {}) do
      for _, pending in ipairs(redis.call('XPENDING', stream, group.name, '-', '+', MOST_ACTIVE)) do
        local entry = redis.call('XRANGE', stream, pending[1], pending[1])[1]
        ids[entry and as_table(entry[2]).jobId or ''] = true
      end
    end
  end
  return ids
end

-- A dead letter has no state, since only a search would find it.
local function state_of(id)
  if redis.call('HEXISTS', policy.job, id) == 0 then
    return nil
  elseif redis.call('ZSCORE', policy.delay, id) then
    return 'delayed'
  end
  active = active or active_ids()
  return active[id] and 'active' or 'waiting'
end

-- The job's timestamp from before any retry of its dead letter.
local function first_timestamp(json)
  local created_at, rest = string.match(json, '^.*"createdAt":(%d+)(.*)$')
  return rest and string.match(rest, '"firstCreatedAt":(%d+)') or created_at
end

-- The stream's entry goes too, or it would run a later job with this id. The job's JSON ends with the entry's id. An
-- entry that Forebay did not add stays, and the worker that reads it drops it.
local function delete_job(id, json)
  local tail = string.sub(json, -100)
  local entry = string.match(tail, ',"entry":"(%d+%-%d+)"}$')
  local priority = string.match(tail, '"priority":(%d+),"entry":"[%d-]+"}$')
  if entry then
    redis.call('XDEL', priority and KEYS.queue .. ':' .. priority or KEYS.queue, entry)
  end
  redis.call('HDEL', policy.job, id)
  redis.call('ZREM', policy.delay, id)
end
