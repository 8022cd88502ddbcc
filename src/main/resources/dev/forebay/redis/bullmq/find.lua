-- Returns the job's state and its details, under the names that the HTTP API gives them, or nothing.
-- @include bullmq/state
local function field(name)
  return redis.call('HGET', key, name)
end

local MOST_LOG_LINES, MOST_LOG_BYTES = 1000, 2 ^ 20

local function latest_logs()
  local lines, bytes = redis.call('LRANGE', key .. ':logs', -MOST_LOG_LINES, -1), 0
  for at = #lines, 1, -1 do
    bytes = bytes + #lines[at]
    if bytes > MOST_LOG_BYTES then
      return { unpack(lines, at + 1) }
    end
  end
  return lines
end

-- A user that may not read events can still look a job up.
local function last_event()
  local event = redis.pcall('XREVRANGE', KEYS.queue .. 'events', '+', '-', 'COUNT', 1)[1]
  return event and event[1] or '0-0'
end

local found = state()
return found and {
  'state', found,
  'details', {
    'name', field('name'), 'data', field('data'), 'timestamp', field('timestamp'), 'delay', field('delay'),
    'priority', field('priority'), 'attemptsMade', field('atm'), 'processedOn', field('processedOn'),
    'finishedOn', field('finishedOn'), 'returnvalue', field('returnvalue'), 'failedReason', field('failedReason'),
    'progress', field('progress') or '0', 'logCount', tostring(redis.call('LLEN', key .. ':logs')),
    'split', split_at(base),
  },
  'logs', latest_logs(),
  'opts', field('opts'),
  'last_event', last_event(),
}
