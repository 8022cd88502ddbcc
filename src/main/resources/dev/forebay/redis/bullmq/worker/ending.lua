-- Ends an attempt at an active job, and tells whatever waits for the job.
-- @include bullmq/worker/retention
local LONGEST_BACKOFF = 365000 * 86400000

-- Returns nothing for a job that someone has deleted.
local function read_job(id)
  local key = base .. id
  local fields = redis.call('HMGET', key, 'opts', 'atm', 'parent', 'deid')
  return (fields[1] or redis.call('EXISTS', key) == 1) and {
    id = id, key = key, opts = options_in(fields[1] or '{}'), attempt = (tonumber(fields[2]) or 0) + 1,
    parent = fields[3] and parent_in(fields[3]), dedup_id = fields[4],
  }
end

-- Frees the job's deduplication id, or passes it to the follow-up that has been kept for this moment.
local function end_deduplication(job)
  local keys = deduplication_keys(base, job.dedup_id)
  local left = redis.call('PTTL', keys.owner)
  if left == 0 or (left == -1 and redis.call('GET', keys.owner) == job.id) then
    redis.call('DEL', keys.owner)
  end
  local name, data, text, id = unpack(redis.call('HMGET', keys.follow_up, 'name', 'data', 'opts', 'jid'))
  if not data then
    return
  end
  local opts = options_in(text)
  local delay, priority = tonumber(opts.delay) or 0, tonumber(opts.priority) or 0
  local follow_up = {
    id = id or tostring((redis.call('GET', base .. 'id') or 0) + 1), name = name, data = data, opts = text,
    timestamp = now_text, guard = {},
    plan = { delay = delay, delay_text = delay, priority = priority, priority_text = priority, lifo = opts.lifo },
  }
  queue.add(follow_up)
  if follow_up.result == 'e' then
    redis.call('HSET', base .. follow_up.id, 'deid', job.dedup_id)
    redis.call('SET', keys.owner, follow_up.id)
  end
  redis.call('DEL', keys.follow_up)
end

-- The parent fails when a worker takes it, so it is made ready even if it is delayed.
local function doom_parent(parent, reason)
  if redis.call('EXISTS', parent.key) == 0 or redis.call('ZSCORE', parent.base .. 'failed', parent.id) then
    return
  end
  redis.call('HSET', parent.key, 'defa', reason)
  if queue_at(parent.base) and redis.call('ZSCORE', parent.base .. 'delayed', parent.id) then
    redis.call('HSET', parent.key, 'delay', '0')
    redis.call('ZADD', parent.base .. 'waiting-children', now_text, parent.id)
    redis.call('ZREM', parent.base .. 'delayed', parent.id)
  end
  release_parent(parent.base, parent.id)
end

local function tell_parent(job, has_failed, value)
  local parent = job.parent
  local is_told = not has_failed or parent.fpof or parent.cpof or parent.idof or parent.rdof
  if not is_told or redis.call('SREM', parent.key .. ':dependencies', job.key) == 0 then
    return
  elseif has_failed and parent.fpof then
    redis.call('ZADD', parent.key .. ':unsuccessful', now_text, job.key)
    return doom_parent(parent, 'child ' .. job.key .. ' failed')
  elseif not has_failed or parent.cpof or parent.idof then
    redis.call('HSET', parent.key .. (has_failed and ':failed' or ':processed'), job.key, value)
  end
  if has_failed and parent.cpof then
    return release_parent(parent.base, parent.id)
  end
  release_if_childless(parent.base, parent.id)
end

local function finish(job, state, value)
  local has_failed = state == 'failed'
  local field = has_failed and 'failedReason' or 'returnvalue'
  local keep = retention_of(job.opts[has_failed and 'removeOnFail' or 'removeOnComplete'])
  if job.dedup_id then
    attempt(end_deduplication, job)
  end
  if job.parent then
    attempt(tell_parent, job, has_failed, value)
  end
  if keep.count == 0 then
    delete_finished(job.key, job.parent, not has_failed)
  else
    redis.call('ZADD', base .. state, now_text, job.id)
    redis.call('HSET', job.key, 'atm', job.attempt == 1 and '1' or job.attempt, field, value, 'finishedOn', now_text)
    if has_failed then
      redis.call('HDEL', job.key, 'defa')
    end
    if keep.count or keep.age then
      attempt(remove_older, base .. state, keep)
    end
  end
  redis.call('XADD', events, '*', 'event', state, 'jobId', job.id, field, value, 'prev', 'active')
  if has_failed and job.attempt >= (tonumber(job.opts.attempts) or 0) then
    queue.emit('retries-exhausted', job.id, 'attemptsMade', job.attempt)
  end
  count(state)
end

-- A strategy of a worker's own is code that only that worker has, so its `delay` counts as fixed.
local function backoff_of(job)
  local backoff = type(job.opts.backoff) == 'table' and job.opts.backoff or { delay = job.opts.backoff }
  local delay, jitter = tonumber(backoff.delay) or 0, tonumber(backoff.jitter) or 0
  if backoff.type == 'exponential' then
    delay = math.floor(delay * 2 ^ math.min(job.attempt - 1, 64) + 0.5)
  end
  delay = math.min(delay, LONGEST_BACKOFF)
  return jitter > 0 and math.floor(delay * (1 - jitter * math.random())) or delay
end

local function stacktrace_with(job, entry)
  local entries, most = table_in(redis.call('HGET', job.key, 'stacktrace') or '[]'), tonumber(job.opts.stackTraceLimit)
  entries[#entries + 1] = entry
  while most and most >= 0 and #entries > most do
    table.remove(entries, 1)
  end
  return #entries > 0 and cjson.encode(entries) or '[]'
end

-- A `delay` replaces the backoff. As in BullMQ, a backoff of -1 means that there is no retry. The attempt counts only
-- once the job has its next place, since an answer that Redis has refused is sent again.
local function fail(job, reason, may_retry, delay)
  local stacktrace = stacktrace_with(job, reason)
  delay = may_retry and job.attempt < (tonumber(job.opts.attempts) or 0) and (delay or backoff_of(job)) or -1
  if delay == -1 then
    redis.call('HSET', job.key, 'failedReason', reason, 'stacktrace', stacktrace)
    return finish(job, 'failed', reason)
  elseif delay ~= 0 then
    postpone(job.id, delay)
  else
    promote_due()
    queue.place_ready(job.id, priority_of(job.id), job.opts.lifo == true)
    queue.emit('waiting', job.id, 'prev', 'active')
  end
  redis.call('HSET', job.key, 'failedReason', reason, 'stacktrace', stacktrace, 'atm', job.attempt)
  count('retried')
end
