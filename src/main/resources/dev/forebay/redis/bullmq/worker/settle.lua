-- Takes workers' answers, one lease per row. A row without an action has the answer of the row before. Returns the
-- places of the rows whose lease is over, and of the parents that could not complete, and whether Redis is too full
-- for a progress or a log.
-- @include memory, bullmq/worker/ending

-- Before version 7, Redis gives every call the same random numbers.
math.randomseed(tonumber(ARGV.seed))

local rows, locks, kin, answer = {}, {}, {}, nil
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local id, action = ARGV[row + COLUMN.id], ARGV[row + COLUMN.action]
  answer = action == '' and answer or {
    action = action, value = ARGV[row + COLUMN.value], text = ARGV[row + COLUMN.text],
    delay = tonumber(ARGV[row + COLUMN.delay]),
  }
  local at = #rows + 1
  rows[at], locks[at] = { id = id, token = ARGV[row + COLUMN.token], answer = answer }, base .. id .. ':lock'
  kin[2 * at - 1], kin[2 * at] = base .. id .. ':dependencies', base .. id .. ':unsuccessful'
end
local tokens = redis.call('MGET', unpack(locks))
local may_have_children = redis.call('EXISTS', unpack(kin)) > 0
local stale, unfinished, ended = {}, {}, {}

local is_full

-- Ending a job must work on a full Redis, since it is what makes room. A report can be repeated without end.
local function has_room()
  if is_full == nil then
    local used, limit = read_memory()
    is_full = limit > 0 and used > limit
  end
  return not is_full
end

local function log(job, line)
  local most = tonumber(job.opts.kl)
  redis.call('RPUSH', job.key .. ':logs', line)
  if most and most > 0 then
    redis.call('LTRIM', job.key .. ':logs', -most, -1)
  end
end

local function extend(job, progress)
  redis.call('PEXPIRE', job.key .. ':lock', ARGV.lease)
  redis.call('ZADD', KEYS.leases, now + ARGV.lease, job.id)
  redis.call('SREM', base .. 'stalled', job.id)
  if progress ~= '' and has_room() then
    redis.call('HSET', job.key, 'progress', progress)
    queue.emit('progress', job.id, 'data', progress)
  end
  count('extended')
end

-- Returns false if the job's children forbid it. The attempt then fails, as it does for a stock worker.
local function complete(job, result)
  if may_have_children and redis.call('EXISTS', job.key .. ':dependencies') == 1 then
    fail(job, 'job has children that have not finished', true)
  elseif may_have_children and redis.call('EXISTS', job.key .. ':unsuccessful') == 1 then
    fail(job, 'job has a child that failed', false)
  else
    finish(job, 'completed', result == '' and 'null' or result)
    return true
  end
end

for at, row in ipairs(rows) do
  local job, action, text = tokens[at] == row.token and read_job(row.id), row.answer.action, row.answer.text
  if not job or (action ~= 'extend' and not leave_active(row.id)) then
    stale[#stale + 1] = at - 1
  elseif action == 'nack' or action == 'give_up' then
    ended[#ended + 1] = row.id
    fail(job, text, action == 'nack', row.answer.delay)
  else
    ended[#ended + 1] = action ~= 'extend' and row.id or nil
    if text ~= '' and has_room() then
      log(job, text)
    end
    if action == 'ack' then
      local has_completed = complete(job, row.answer.value)
      unfinished[#unfinished + 1] = not has_completed and at - 1 or nil
    elseif action == 'extend' then
      extend(job, row.answer.value)
    elseif action == 'stall' then
      stall(row.id)
    else
      release(row.id, row.answer.delay)
    end
  end
end
unlock(ended)

-- A stock worker takes the next job as it ends one. Here another worker may have to, and is woken for it.
local is_paused, concurrency = unpack(redis.call('HMGET', base .. 'meta', 'paused', 'concurrency'))
if #ended > 0 and concurrency and not is_paused and redis.call('EXISTS', base .. 'wait', base .. 'prioritized') > 0 then
  redis.call('ZADD', base .. 'marker', 0, '0')
end
return reply('stale', stale, 'unfinished', unfinished, 'is_full', is_full or false)
