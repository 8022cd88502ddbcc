-- Returns the events that say where a job is, the latest first, from among the newest that the queue has. They are
-- those that follow the event `after`, or without that only the latest.
local MOST_EVENTS, MOST_BYTES, PAGE = 10000, 4 * 2 ^ 20, 20
local SAY_NOTHING = { ['retries-exhausted'] = true, duplicated = true, deduplicated = true, debounced = true }
local found, cursor, bytes, oldest = {}, '+', 0, ARGV.after == '' and '-' or '(' .. ARGV.after
for _ = 1, MOST_EVENTS / PAGE do
  local events = redis.call('XREVRANGE', KEYS.queue .. 'events', cursor, oldest, 'COUNT', PAGE)
  for _, event in ipairs(events) do
    local fields = event[2]
    if fields[4] == ARGV.id and fields[3] == 'jobId' and not SAY_NOTHING[fields[2]] then
      found[#found + 1] = event
      if ARGV.after == '' then
        return found
      end
    end
    cursor, bytes = '(' .. event[1], bytes + #(fields[6] or '')
  end
  if #events < PAGE or bytes > MOST_BYTES then
    break
  end
end
return found
