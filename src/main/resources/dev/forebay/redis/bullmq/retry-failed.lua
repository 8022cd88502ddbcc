-- Retries some of the jobs that had failed by `failed_by`, past the first `offset`, and of one name unless that is
-- empty. Returns the ids that it retried, how many it left, and whether more may remain.
-- @include on-time, open, bullmq/readying
local name, failed_by, offset = ARGV.name, tonumber(ARGV.failed_by), tonumber(ARGV.offset)
local PER_CALL = 500
local base = KEYS.queue
local queue = bull_queue(base)

return open_and(queue, function()
  local retried, left = {}, 0
  local failed = redis.call('ZRANGE', base .. 'failed', offset, offset + PER_CALL - 1, 'WITHSCORES')
  for at = 1, #failed, 2 do
    if tonumber(failed[at + 1]) > failed_by then
      break
    end
    local own_name = redis.call('HGET', base .. failed[at], 'name')
    if own_name and (name == '' or own_name == name) and retry(queue, failed[at]) then
      retried[#retried + 1] = failed[at]
    else
      left = left + 1
    end
  end
  queue.close()
  return { 'retried', retried, 'left', left, 'has_more', #retried + left == PER_CALL }
end)
