-- Creates or replaces a scheduler and its next job. Each row is a field of its hash. `due` is empty for one with
-- `every`. Returns nothing, and changes nothing, if a job that has started has the key that is needed.
-- @include deadline, bullmq/scheduler/next-job
local due, fields = tonumber(ARGV.due), {}
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  fields[ARGV[row + COLUMN.field]] = ARGV[row + COLUMN.value]
end
local every, offset, start = tonumber(fields.every), tonumber(fields.offset) or 0, tonumber(fields.startDate)

-- Returns whether the previous job had yet to start.
local function remove_previous()
  local job_id = job_id_of(id, previous)
  local was_waiting = redis.call('ZREM', base .. 'delayed', job_id) == 1
    or redis.call('ZREM', base .. 'prioritized', job_id) == 1
    or redis.call('LREM', base .. 'wait', 1, job_id) == 1 or redis.call('LREM', base .. 'paused', 1, job_id) == 1
  return was_waiting and redis.call('DEL', base .. job_id, base .. job_id .. ':logs') > 0
end

local function upsert()
  if (not previous and redis.call('EXISTS', hash) == 1) or (due and due ~= previous and is_taken(due)) then
    return nil
  end
  local old_every, old_offset, iterations = unpack(redis.call('HMGET', hash, 'every', 'offset', 'ic'))
  local has_removed = previous and remove_previous()
  if due and is_taken(due) then
    return nil
  elseif every and previous and tonumber(old_every) == every then
    due = has_removed and previous or slot_after(previous, every, offset)
  elseif every then
    due = start and math.max(start, at) or offset > 0 and next_slot(every, offset) or at
  end
  if offset == 0 and has_removed then
    fields.offset = old_offset or nil
  elseif offset == 0 then
    fields.offset = every and due % every or 0
  end
  while is_taken(due) do
    due = due + every
  end
  redis.call('DEL', hash)
  redis.call('HSET', hash, 'ic', iterations or 1)
  for field, value in pairs(fields) do
    redis.call('HSET', hash, field, value)
  end
  add_job(due)
  return describe(id)
end

return open_and(queue, upsert)
