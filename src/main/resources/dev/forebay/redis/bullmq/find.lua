-- Returns the job's state and its details, under the names that the HTTP API gives them, or nothing.
-- @include bullmq/state
local function field(name)
  return redis.call('HGET', key, name)
end

local found = state()
return found and {
  'state', found,
  'details', {
    'name', field('name'), 'data', field('data'), 'timestamp', field('timestamp'), 'delay', field('delay'),
    'priority', field('priority'), 'attemptsMade', field('atm'), 'processedOn', field('processedOn'),
    'finishedOn', field('finishedOn'), 'returnvalue', field('returnvalue'), 'failedReason', field('failedReason'),
    'split', split_at(base),
  },
}
