-- Counts the queue's jobs by state, or those of its split unless that is empty.
-- @include bullmq/splits
local base = ARGV.split == '' and KEYS.queue or split_base(ARGV.split)

local function size(command, suffix)
  return redis.call(command, base .. suffix)
end

return {
  'waiting', size('LLEN', 'wait') + size('LLEN', 'paused') + size('ZCARD', 'prioritized'),
  'active', size('LLEN', 'active'),
  'delayed', size('ZCARD', 'delayed'),
  'failed', size('ZCARD', 'failed'),
}
