-- Moves a page of an inbox's jobs on. Each is added as a new job would be, but its hash is renamed and not written.
--
-- A scheduler's job needs a verdict first, as does every job if `judges_all`. `verdicts` has the guard of each job that
-- the gateway has seen, and `unjudged` returns six fields for each of the others. A scheduler's job gets its
-- `opts` there too, less its schedule. `held` counts those that are due but must wait,
-- and `due_in` is the time until the next is due.
-- @include on-time, open, bullmq/inbox/flows, bullmq/inbox/schedules
local verdicts, bytes_left = cjson.decode(ARGV.verdicts), tonumber(ARGV.most_bytes)
local NO_GUARD = {}
local unjudged, tally, taken, held = {}, { moved = 0, renamed = 0, duplicate = 0 }, 0, 0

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
  local opts, parts = options_in(text or '{}'), count_parts(from)
  local has_children = is_parent(from, parts)
  local is_in_flow, mode = parent_key or has_children, opts.de
  local is_deduplicated = type(mode) == 'table' and tostring(mode.id) == dedup_id and type(mode.ttl or 0) == 'number'
  timestamp = tonumber(timestamp) and timestamp or '0'
  return {
    id = entry.id, from = from, name = name or '', opts = text or '{}', timestamp = timestamp, is_deferred = true,
    scheduler = scheduler, parent_key = parent_key, dedup_id = dedup_id, has_parts = parts > 0,
    is_in_flow = is_in_flow, is_parent = has_children and waits_again(from),
    guard = NO_GUARD, result = false, event = false,
    plan = {
      delay = entry.due and not scheduler and math.max(entry.due - timestamp, 1) or 0, delay_text = delay or '0',
      priority = tonumber(priority) or 0, priority_text = priority or '0', lifo = opts.lifo == true or has_children,
      dedup = is_deduplicated and not is_in_flow and mode or nil,
    },
  }
end

-- Returns the error of an add that has failed only after the job had its place.
local function add(job)
  if (job.parent_key or is_counted(job.id)) and queue.has(job.id)
    and (is_counted(job.id) or not stand_in_for(job)) then
    job.id = free_id(job.id)
  end
  local has_succeeded, failure = pcall(queue.add, job)
  if job.result == 'w' then
    -- A key of another type must not hold up the jobs behind this one.
    job.id, job.plan.dedup, job.result = queue.has(job.id) and free_id(job.id) or job.id, nil, false
    has_succeeded, failure = pcall(queue.add, job)
  end
  if not job.result then
    error(failure, 0)
  end
  return not has_succeeded and failure
end

local function settle_in(job)
  local base = job.guard.split and base_with(job.id) or KEYS.queue
  if base ~= KEYS.queue then
    redis.call('HSET', base .. job.id, 'keepsId', '1')
    note_id(base, job.id)
  end
  if job.scheduler then
    note_moved(job, base .. job.id)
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
  local job = read_job(entry)
  if job and job.scheduler and entry.due and follows_waiting_job(job) then
    held = held + 1
    return
  end
  taken = taken + 1
  if not job then
    return line.remove(entry)
  end
  local mark = (job.scheduler or ARGV.judges_all == 'true') and redis.sha1hex(job.timestamp .. ':' .. job.id)
  if not mark or verdicts[mark] then
    job.guard = mark and not job.is_in_flow and verdicts[mark] or NO_GUARD
    job.opts = job.guard.opts or job.opts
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
        return
      end
      take(line, entry)
    end
  end
end

-- A user who lacks one of these is refused before a job is half moved.
local function try_commands()
  for _, command in ipairs({
    { 'SADD', '' }, { 'SISMEMBER', '' }, { 'SMEMBERS' }, { 'SREM', '' }, { 'ZREM', '' }, { 'LREM', 0, '' },
    { 'LTRIM', 0, -1 }, { 'HKEYS' }, { 'HDEL', '' }, { 'GET' }, { 'INCRBY', 0 }, { 'SET', '' },
  }) do
    local reply = redis.pcall(command[1], KEYS.absent, unpack(command, 2))
    if type(reply) == 'table' and reply.err then
      redis.call('DEL', KEYS.absent)
      error(reply, 0)
    end
  end
  redis.call('DEL', KEYS.absent)
end

return open_and(queue, function()
  try_commands()
  local lines = read_lines()
  local has_succeeded, failure = pcall(take_all, lines)
  local has_more = bytes_left <= 0
  for _, line in ipairs(lines) do
    line.close()
    has_more = has_more or (line.has_more and taken > 0)
  end
  local has_closed, failure_to_close = pcall(queue.close)
  align_counters()
  release_relieved_parents()
  failure = not has_succeeded and failure or not has_closed and failure_to_close
  if failure then
    return redis.error_reply(type(failure) == 'table' and failure.err or tostring(failure))
  end
  return {
    'tally', { 'moved', tally.moved, 'renamed', tally.renamed, 'duplicate', tally.duplicate },
    'unjudged', unjudged, 'has_more', has_more or false, 'held', held, 'due_in', time_until_due() or false,
  }
end)
