-- Moves a page of an inbox's jobs on, each by adding it as a new job and then deleting it there.
--
-- A scheduler's job needs a verdict first, as does every job if `judges_all`. `verdicts` has the guard of each job that
-- the gateway has seen, and `unjudged` returns the others. `look_in` is the time until a scheduler's job is due.
-- @include on-time, open, bullmq/inbox/ids
local verdicts, bytes_left = cjson.decode(ARGV.verdicts), tonumber(ARGV.most_bytes)
local STORED_BY_ADD = { name = true, data = true, opts = true, timestamp = true, delay = true, priority = true }
local unjudged, tally, look_in, has_more = {}, { moved = 0, renamed = 0, duplicate = 0 }, false, false

local function read_fields(key)
  local flat, fields = redis.pcall('HGETALL', key), {}
  for at = 1, #flat, 2 do
    fields[flat[at]] = flat[at + 1]
  end
  return fields
end

local function job_of(entry, fields, guard, is_in_flow)
  local opts, timestamp = options_in(fields.opts), tonumber(fields.timestamp) and fields.timestamp or now
  local priority = tonumber(fields.priority) or 0
  return {
    id = entry.id, name = fields.name or '', data = fields.data, opts = fields.opts or '{}', timestamp = timestamp,
    guard = is_in_flow and {} or guard, is_deferred = true,
    plan = {
      delay = entry.due and not fields.rjk and math.max(entry.due - timestamp, 1) or 0,
      delay_text = not fields.rjk and fields.delay or '0', priority = priority, priority_text = priority,
      lifo = opts.lifo == true, dedup = not is_in_flow and fields.deid and opts.de or nil,
    },
  }
end

-- Returns the error of an add that has failed only after the job had its place.
local function add(job, is_in_flow)
  if (is_in_flow or is_counted(job.id)) and queue.has(job.id) then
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
local function relink(from, to, id, parent_key)
  if parent_key and redis.call('SISMEMBER', parent_key .. ':dependencies', from) == 1 then
    redis.call('SADD', parent_key .. ':dependencies', to)
    redis.call('SREM', parent_key .. ':dependencies', from)
  end
  for _, child in ipairs(redis.call('SMEMBERS', to .. ':dependencies')) do
    local link = options_in(redis.call('HGET', child, 'parent'))
    if link.id then
      link.id, link.queueKey = id, string.sub(KEYS.queue, 1, -2)
      redis.call('HSET', child, 'parentKey', to, 'parent', cjson.encode(link))
    end
  end
end

local function carry_over(from, job, fields, is_in_flow)
  local base = job.guard.split and base_with(job.id) or KEYS.queue
  local to = base .. job.id
  for name, value in pairs(fields) do
    if not STORED_BY_ADD[name] then
      redis.call('HSET', to, name, value)
    end
  end
  if base ~= KEYS.queue then
    redis.call('HSET', to, 'keepsId', '1')
    note_id(base, job.id)
  end
  if is_in_flow or redis.call('EXISTS', from .. ':logs') == 1 then
    rename_parts(from, to)
    relink(from, to, job.id, fields.parentKey)
  end
end

local function move(line, entry, fields, guard, is_in_flow)
  local from, job = inbox .. entry.id, job_of(entry, fields, guard, is_in_flow)
  local failure = add(job, is_in_flow)
  line.remove(entry)
  note_id(KEYS.queue, job.id)
  if job.result == 'e' then
    carry_over(from, job, fields, is_in_flow)
  end
  delete_with_parts(from)
  -- From now on the queue deduplicates, since only its workers can release the id.
  local owner = fields.deid and deduplication_keys(inbox, fields.deid).owner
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
  local key = inbox .. entry.id
  -- A schedule goes on in the inbox, where its producer can change it, so its job stays there until it is due.
  if entry.due and entry.due > now and redis.pcall('HEXISTS', key, 'rjk') == 1 then
    look_in = math.min(look_in or math.huge, entry.due - now)
    return
  end
  local fields = read_fields(key)
  if not fields.data then
    return line.remove(entry)
  end
  bytes_left = bytes_left - #fields.data
  local is_in_flow = fields.parentKey ~= nil
    or redis.call('EXISTS', key .. ':dependencies', key .. ':processed', key .. ':failed', key .. ':unsuccessful') > 0
  if not fields.rjk and ARGV.judges_all ~= 'true' then
    return move(line, entry, fields, {}, is_in_flow)
  end
  local mark = redis.sha1hex((fields.timestamp or '') .. ':' .. entry.id)
  if verdicts[mark] then
    return move(line, entry, fields, verdicts[mark], is_in_flow)
  end
  unjudged[#unjudged + 1] = {
    'mark', mark, 'id', entry.id, 'name', fields.name or '', 'data', not is_in_flow and fields.data,
    'scheduler', fields.rjk or false, 'opts', fields.rjk and fields.opts or false,
  }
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
  redis.call('HGETALL', KEYS.absent)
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
