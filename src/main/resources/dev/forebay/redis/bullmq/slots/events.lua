-- Reads which jobs have ended, from the events that BullMQ's workers write.
-- @include bullmq/slots/keys

-- Reads about `most_bytes` of events, since one can carry a result of any size, and counts 100 more for each. Returns
-- the ids of the jobs that have ended, the last event's id, and whether more events may follow.
local function read_endings(most_bytes)
  local ENDINGS, PAGE = { completed = true, failed = true, removed = true }, 10
  local cursor, ids, bytes, last = redis.call('HGET', SLOTS, CURSOR), {}, 0, nil
  local has_more = cursor
  while has_more and bytes < most_bytes do
    local events = redis.call('XRANGE', KEYS.queue .. 'events', '(' .. (last or cursor), '+', 'COUNT', PAGE)
    for _, event in ipairs(events) do
      local fields = event[2]
      ids[#ids + 1] = ENDINGS[fields[2]] and fields[3] == 'jobId' and fields[4] ~= CURSOR and fields[4] or nil
      last, bytes = event[1], bytes + 100 + #(fields[6] or '')
    end
    has_more = #events == PAGE
  end
  return ids, last, bytes >= most_bytes
end
