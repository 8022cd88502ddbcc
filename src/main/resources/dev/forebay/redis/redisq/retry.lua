-- Turns dead letters, one per row, into jobs again. Returns the ids that it has retried.
-- @include on-time, open, redisq/jobs
return open_and(queue, function()
  local retried, spare = {}, spare_capacity((entries()))
  for row = FIRST_ROW, #ARGV, ROW_WIDTH do
    local entry = ARGV[row + COLUMN.entry]
    local letter = redis.call('XRANGE', policy.dlq, entry, entry)[1]
    if letter then
      if #retried >= spare then
        return redis.error_reply('FULL workers would trim further jobs from the stream')
      end
      local job = {
        id = ARGV[row + COLUMN.id], name = ARGV[row + COLUMN.name], data = ARGV[row + COLUMN.data],
        timestamp = string.format('%.0f', now), plan = { delay = 0, priority = ARGV[row + COLUMN.priority] },
        first_timestamp = first_timestamp(as_table(letter[2]).job),
      }
      queue.add(job)
      if job.result == 'e' and redis.call('XDEL', policy.dlq, entry) == 1 then
        retried[#retried + 1] = job.id
      end
    end
  end
  return retried
end)
