-- Returns the latest event that says where a job is, if it is among the newest that the queue has.
local MOST_EVENTS, MOST_BYTES, PAGE = 10000, 4 * 2 ^ 20, 20
local SAY_NOTHING = { ['retries-exhausted'] = true, duplicated = true, deduplicated = true, debounced = true }
local cursor, bytes = '+', 0
for _ = 1, MOST_EVENTS / PAGE do
  local events = redis.call('XREVRANGE', KEYS.queue .. 'events', cursor, '-', 'COUNT', PAGE)
  for _, event in ipairs(events) do
    local fields = event[2]
    if fields[4] == ARGV.id and fields[3] == 'jobId' and not SAY_NOTHING[fields[2]] then
      return event
    end
    cursor, bytes = '(' .. event[1], bytes + #(fields[6] or '')
  end
  if #events < PAGE or bytes > MOST_BYTES then
    return nil
  end
end
