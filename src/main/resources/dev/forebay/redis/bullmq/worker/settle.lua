-- Takes workers' answers, one per row, each for a JSON list of receipts. Returns the receipts whose lease is over,
-- those of the parents that could not complete, and whether Redis is too full for a progress or a log.
-- @include memory, bullmq/worker/ending
local TOKEN_LENGTH = 32

-- Before version 7, Redis gives every call the same random numbers.
math.randomseed(tonumber(ARGV.seed))

local receipts, answers, ids, locks = {}, {}, {}, {}
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local answer = {
    action = ARGV[row + COLUMN.action], value = ARGV[row + COLUMN.value], text = ARGV[row + COLUMN.text],
    delay = tonumber(ARGV[row + COLUMN.delay]),
  }
  for _, receipt in ipairs(cjson.decode(ARGV[row + COLUMN.receipts])) do
    local at, id = #ids + 1, string.sub(receipt, TOKEN_LENGTH + 2)
    receipts[at], answers[at], ids[at], locks[at] = receipt, answer, id, base .. id .. ':lock'
  end
end
local may_have_children = have_any(ids, ':dependencies', ':unsuccessful')
local stale, unfinished, is_full = {}, {}, nil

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
  if most and most >= 1 then
    redis.call('LTRIM', job.key .. ':logs', -math.floor(most), -1)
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

-- Returns nothing if the job's children forbid it. The attempt then fails, as it does for a stock worker.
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

local function settle(job, answer, receipt)
  local action = answer.action
  if action == 'nack' or action == 'give_up' then
    return fail(job, answer.text, action == 'nack', answer.delay)
  elseif answer.text ~= '' and has_room() then
    log(job, answer.text)
  end
  if action == 'ack' then
    unfinished[#unfinished + 1] = not complete(job, answer.value) and receipt or nil
  elseif action == 'extend' then
    extend(job, answer.value)
  elseif action == 'stall' then
    stall(job.id)
  else
    release(job.id, answer.delay)
  end
end

-- Other code can move a job out of `active` and leave its lock. A job that cannot be settled keeps its lease, and
-- `is_incomplete` says so.
local tokens, indexes = redis.call('MGET', unpack(locks)), indexes_in_active(ids)
local ended, has_ended, is_incomplete = {}, {}, false
for at, id in ipairs(ids) do
  local is_held = indexes[id] and tokens[at] == string.sub(receipts[at], 1, TOKEN_LENGTH) and not has_ended[id]
  local job = is_held and read_job(id)
  if not job then
    stale[#stale + 1] = receipts[at]
  elseif not attempt(settle, job, answers[at], receipts[at]) then
    is_incomplete = true
  elseif answers[at].action ~= 'extend' then
    ended[#ended + 1], has_ended[id] = id, true
  end
end
end_leases(ended, indexes)

-- A stock worker takes the next job as it ends one. Here another worker may have to, and is woken for it.
local is_paused, concurrency = unpack(redis.call('HMGET', base .. 'meta', 'paused', 'concurrency'))
if #ended > 0 and concurrency and not is_paused and redis.call('EXISTS', base .. 'wait', base .. 'prioritized') > 0 then
  redis.call('ZADD', base .. 'marker', 0, '0')
end
return reply('stale', stale, 'unfinished', unfinished, 'is_full', is_full or false, 'is_incomplete', is_incomplete)
