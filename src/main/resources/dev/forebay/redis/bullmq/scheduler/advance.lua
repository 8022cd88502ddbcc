-- Makes the job that follows `job`, unless that has been done or the scheduler has changed. `due` is for a pattern.
-- @include on-time, bullmq/scheduler/next-job
return open_and(queue, function()
  if not previous or job_id_of(id, previous) ~= ARGV.job then
    return nil
  end
  local every, offset = unpack(redis.call('HMGET', hash, 'every', 'offset'))
  local due = tonumber(every) and math.floor(slot_after(previous, tonumber(every), tonumber(offset) or 0))
    or tonumber(ARGV.due)
  if due and is_taken(due) then
    queue.emit('duplicated', job_id_of(id, due))
  elseif due then
    -- A repeatable job of version 5 has its data only in the job before.
    local data = redis.call('HGET', base .. ARGV.job, 'data')
    if data and data ~= '{}' and redis.call('HEXISTS', hash, 'data') == 0 then
      redis.call('HSET', hash, 'data', data)
    end
    redis.call('HINCRBY', hash, 'ic', 1)
    add_job(due)
  end
end)
