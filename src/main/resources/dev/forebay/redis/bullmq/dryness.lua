-- Whether the workers of the BullMQ queue whose keys all start with `base` have run out of jobs.
-- @include prelude, bullmq/scores
local function has_nothing_to_take(base)
  return redis.call('EXISTS', base .. 'wait', base .. 'prioritized') == 0
    and redis.call('HEXISTS', base .. 'meta', 'paused') == 0
    and #redis.call('ZRANGEBYSCORE', base .. 'delayed', '-inf', (now + 1000) * DELAY_SLOTS, 'LIMIT', 0, 1) == 0
end
