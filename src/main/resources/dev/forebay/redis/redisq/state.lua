-- Finds the state of one job. A dead letter has none, since only a search would find it.
-- @include redisq/queue
local id = ARGV.id
local MOST_ACTIVE = 10000

local function is_active()
  for _, stream in ipairs(streams()) do
    for _, group in ipairs(redis.call('XLEN', stream) > 0 and read_groups(stream) or {}) do
      for _, pending in ipairs(redis.call('XPENDING', stream, group.name, '-', '+', MOST_ACTIVE)) do
        local entry = redis.call('XRANGE', stream, pending[1], pending[1])[1]
        if entry and as_table(entry[2]).jobId == id then
          return true
        end
      end
    end
  end
end

local function state()
  if redis.call('HEXISTS', policy.job, id) == 1 then
    return redis.call('ZSCORE', policy.delay, id) and 'delayed' or is_active() and 'active' or 'waiting'
  end
end
