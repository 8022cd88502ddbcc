-- Moves a page of an inbox's jobs on. Each is added as a new job would be, but its hash is renamed and not written.
--
-- A scheduler's job needs a verdict first, as does every job if `judges_all`. `verdicts` has the guard of each job that
-- the gateway has seen, and `unjudged` returns six fields for each of the others. `look_in` is the time until a
-- scheduler's job is due.
-- @include on-time, open, bullmq/inbox/ids
local verdicts, bytes_left = cjson.decode(ARGV.verdicts), tonumber(ARGV.most_bytes)
local NO_GUARD = {}
local unjudged, tally, look_in, has_more = {}, { moved = 0, renamed = 0, duplicate = 0 }, false, false

local function read_data(job)
  job.data = redis.call('HGET', job.from, 'data') or '{}'
  bytes_left = bytes_left - #job.data
  return job.data
end

-- Returns nothing for a job that someone has deleted.
local function read_job(entry)
  local from = inbox .. entry.id
  local name, text, timestamp, delay, priority, scheduler, parent_key, dedup_id =
    unpack(redis.pcall('HMGET', from, 'name', 'opts', 'timestamp', 'delay', 'priority', 'rjk', 'parentKey', 'deid'))
  if not name and not text then
    return nil
  end
  local opts, parts = table_in(text), count_parts(from)
  local is_in_flow = parent_key or (parts > 0 and parts > redis.call('EXISTS', from .. ':logs'))
  timestamp = tonumber(timestamp) and timestamp or '0'
  return {
    id = entry.id, from = from, name = name or '', opts = text or '{}', timestamp = timestamp, is_deferred = true,
    scheduler = scheduler, parent_key = parent_key, dedup_id = dedup_id, has_parts = parts > 0,
    is_in_flow = is_in_flow, guard = NO_GUARD, result = false, event = false,
    plan = {
      delay = entry.due and not scheduler and math.max(entry.due - timestamp, 1) or 0, delay_text = delay or '0',
      priority = tonumber(priority) or 0, priority_text = priority or '0', lifo = opts.lifo == true,
      dedup = dedup_id and not is_in_flow and opts.de or nil,
    },
  }
end

-- Returns the error of an add that has failed only after the job had its place.
local function add(job)
  if (job.is_in_flow or is_counted(job.id)) and queue.has(job.id) then
    job.id = free_id(job.id)
  end
  local has_succeeded, failure = pcall(queue.add, job)
  if job.result ~= 'e' and job.result ~= 'd' then
    -- A key of another type or an unreadable option must not hold up the jobs behind it.
    job.id, job.plan.dedup = queue.has(job.id) and free_id(job.id) or job.id, nil
    has_succeeded, failure = pcall(queue.add, job)
    if job.result ~= 'e' then
      error(failure or 'WRONGTYPE a key of the job has another type', 0)
    end
  end
  return not has_succeeded and failure
end

-- A flow's jobs know each other by their keys.
local function relink(job, to)
  local siblings = job.parent_key and job.parent_key .. ':dependencies'
  if siblings and redis.call('SISMEMBER', siblings, job.from) == 1 then
    redis.call('SADD', siblings, to)
    redis.call('SREM', siblings, job.from)
  end
  for _, child in ipairs(redis.call('SMEMBERS', to .. ':dependencies')) do
    local link = table_in(redis.call('HGET', child, 'parent'))
    if link.id then
      link.id, link.queueKey = job.id, string.sub(KEYS.queue, 1, -2)
      redis.call('HSET', child, 'parentKey', to, 'parent', cjson.encode(link))
    end
  end
end

local function settle_in(job)
  local base = job.guard.split and base_with(job.id) or KEYS.queue
  if base ~= KEYS.queue then
    redis.call('HSET', base .. job.id, 'keepsId', '1')
    note_id(base, job.id)
  end
  if job.scheduler then
    redis.call('HSET', base .. job.id, 'delay', '0')
  end
  if job.has_parts or job.is_in_flow then
    rename_parts(job.from, base .. job.id)
    relink(job, base .. job.id)
  end
end

local function move(line, entry, job)
  if job.guard.mirrors or job.plan.dedup then
    read_data(job)
  end
  local failure = add(job)
  line.remove(entry)
  note_id(KEYS.queue, job.id)
  if job.result == 'e' then
    settle_in(job)
  else
    delete_with_parts(job.from)
  end
  -- From now on the queue deduplicates, since only its workers can release the id.
  local owner = job.dedup_id and deduplication_keys(inbox, job.dedup_id).owner
  if owner and redis.pcall('GET', owner) == entry.id then
    redis.call('DEL', owner)
  end
  local outcome = job.result == 'd' and 'duplicate' or job.id == entry.id and 'moved' or 'renamed'
  tally[outcome] = tally[outcome] + 1
  if failure then
    error(failure, 0)
  end
end

local function take(line, entry)
  -- A schedule goes on in the inbox, where its producer can change it, so its job stays there until it is due.
  if entry.due and entry.due > now and redis.pcall('HEXISTS', inbox .. entry.id, 'rjk') == 1 then
    look_in = math.min(look_in or math.huge, entry.due - now)
    return
  end
  local job = read_job(entry)
  if not job then
    return line.remove(entry)
  end
  local mark = (job.scheduler or ARGV.judges_all == 'true') and redis.sha1hex(job.timestamp .. ':' .. job.id)
  if not mark or verdicts[mark] then
    job.guard = mark and not job.is_in_flow and verdicts[mark] or NO_GUARD
    return move(line, entry, job)
  end
  local at = #unjudged
  unjudged[at + 1], unjudged[at + 2], unjudged[at + 3] = mark, job.id, job.name
  unjudged[at + 4], unjudged[at + 5], unjudged[at + 6] =
    not job.is_in_flow and read_data(job), job.scheduler, job.scheduler and job.opts
end

local function take_all(lines)
  for _, line in ipairs(lines) do
    for _, entry in ipairs(line) do
      if bytes_left <= 0 then
        has_more = true
        return
      end
      take(line, entry)
    end
  end
end

return open_and(queue, function()
  -- These change nothing, but a user who lacks them is refused before a job has two places.
  redis.call('SISMEMBER', KEYS.absent, '')
  redis.call('SMEMBERS', KEYS.absent)
  redis.call('SREM', KEYS.absent, '')
  local lines = read_lines()
  local has_succeeded, failure = pcall(take_all, lines)
  for _, line in ipairs(lines) do
    line.close()
    has_more = has_more or line.has_more
  end
  queue.close()
  align_counters()
  if not has_succeeded then
    return redis.error_reply(type(failure) == 'table' and failure.err or tostring(failure))
  end
  return {
    'tally', { 'moved', tally.moved, 'renamed', tally.renamed, 'duplicate', tally.duplicate },
    'unjudged', unjudged, 'has_more', has_more, 'look_in', look_in,
  }
end)
