-- Counts the queue's jobs by state.
-- @include redisq/queue
local total, taken = entries()
return {
  'waiting', total - taken,
  'active', taken,
  'delayed', redis.call('ZCARD', policy.delay),
  'failed', redis.call('XLEN', policy.dlq),
}
