-- Reads which jobs have ended, from the events that BullMQ's workers write.
-- @include bullmq/slots/keys

-- Returns the ids of the jobs that have ended, the last event's id, and whether more events may follow.
local function read_endings(most)
  local ENDINGS = { completed = true, failed = true, removed = true }
  local cursor, ids = redis.call('HGET', SLOTS, CURSOR), {}
  local events = cursor and redis.call('XRANGE', KEYS.queue .. 'events', '(' .. cursor, '+', 'COUNT', most) or {}
  for _, event in ipairs(events) do
    local fields = event[2]
    ids[#ids + 1] = ENDINGS[fields[2]] and fields[3] == 'jobId' and fields[4] ~= CURSOR and fields[4] or nil
  end
  return ids, #events > 0 and events[#events][1], #events == most
end
