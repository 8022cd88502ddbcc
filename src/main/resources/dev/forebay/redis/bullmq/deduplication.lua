-- BullMQ's `deduplication` option.
--
-- A window is a deduplication id's `owner`, and the millisecond at which it `ends`, if it does. It counts from a job's
-- arrival, so it can be over before the job leaves the outbox. BullMQ's key cannot say that, so the key `late`, which
-- is Forebay's own, keeps such a window for the rows that follow.
-- @include prelude
local function deduplication_keys(base, id)
  return { owner = base .. 'de:' .. id, follow_up = base .. 'dn:' .. id, late = 'forebay:' .. base .. 'window:' .. id }
end

-- A worker gives a follow-up a new timestamp, but keeps its options. So one whose id an idempotency key may give to
-- other jobs too has its own timestamp there.
local function follow_up_timestamp(opts)
  return string.match(opts or '', '[{,]"arrivedAt":"(%d+)"')
end

-- Returns the function that adds a job with that option, given a queue's operations on `jobs`.
local function deduplicating(base, jobs)
  local LATE_AFTER, LATE_WINDOW_KEPT = 100, 60000

  local function window_at(arrival, keys)
    local owner = redis.call('GET', keys.owner)
    if not owner then
      local late_owner, ends = unpack(redis.call('HMGET', keys.late, 'owner', 'ends'))
      ends = tonumber(ends)
      -- If the late window has yet to end, BullMQ's key is gone because someone has released the id.
      return ends and arrival < ends and ends <= now and { owner = late_owner, ends = ends, is_over = true } or nil
    end
    local left = redis.call('PTTL', keys.owner)
    if left >= 0 then
      return { owner = owner, ends = now + left }
    end
    if redis.call('EXISTS', base .. owner) == 1 then
      return { owner = owner }
    end
    -- Nothing would ever release the id of a job that is gone.
    redis.call('DEL', keys.owner, keys.follow_up)
  end

  -- Returns how long after the job the owner arrived, unless the owner is gone or its producer chose its timestamp.
  local function gap_to(owner, job)
    local stamp, opts = unpack(redis.call('HMGET', base .. owner, 'timestamp', 'opts'))
    return tonumber(stamp) and not string.find(opts or '', '"timestamp":', 1, true) and stamp - job.timestamp
  end

  -- Whether the window began after the job's own had ended. Without the gap, both are taken to be equally long.
  local function began_after(window, gap, own_end, ttl)
    if gap then
      return gap >= ttl
    end
    return window.ends and window.ends - ttl >= own_end and window.ends - ttl <= now
  end

  local function set_owner(keys, owner, ends, arrival)
    if not ends then
      return redis.call('SET', keys.owner, owner)
    end
    local left = ends - now
    if left > 0 then
      redis.call('SET', keys.owner, owner, 'PX', left)
    else
      redis.call('DEL', keys.owner)
    end
    if left <= 0 or (now - arrival >= LATE_AFTER and left < LATE_WINDOW_KEPT) then
      redis.call('HSET', keys.late, 'owner', owner, 'ends', ends)
      redis.call('PEXPIRE', keys.late, math.max(left, 0) + LATE_WINDOW_KEPT)
    end
  end

  -- The owner's worker turns the follow-up into a job when it finishes.
  local function keep_as_follow_up(job, keys)
    local stamp = job.guard.key and '"arrivedAt":"' .. (job.plan.timestamp or job.timestamp) .. '",' or ''
    local opts = '{' .. stamp .. string.sub(job.opts, 2)
    redis.call('DEL', keys.follow_up)
    redis.call('HSET', keys.follow_up, 'name', job.name, 'data', job.data, 'opts', opts, 'jid', job.id)
    redis.call('PERSIST', keys.owner)
  end

  return function(job)
    local mode, arrival = job.plan.dedup, job.timestamp + (job.guard.skew or 0)
    local keys = deduplication_keys(base, mode.id)
    if wrong_type(keys.owner, 'string') or wrong_type(keys.late, 'hash') then
      job.result = 'w'
      return
    end
    local has_ttl = (mode.ttl or 0) > 0
    local own_end = has_ttl and not mode.keepLastIfActive and math.min(arrival, now) + mode.ttl or nil

    -- The id is taken last, or the retry of a job that Redis refused would be dropped as its own duplicate.
    local function take_over(ends)
      jobs.store(job, base .. job.id)
      set_owner(keys, job.id, ends, arrival)
    end
    local function announce(kept, dropped)
      jobs.emit('deduplicated', kept, 'deduplicationId', mode.id, 'deduplicatedJobId', dropped)
    end

    local window = window_at(arrival, keys)
    if not window then
      return take_over(own_end)
    end
    local owner = window.owner
    local is_delayed = (mode.replace or mode.reschedule) and redis.call('ZSCORE', base .. 'delayed', owner)
    local replaces = mode.replace and is_delayed
    -- The owner may have overtaken this job. Only timestamps say so, which is too little to drop either of them.
    if job.is_deferred and (own_end or replaces) then
      local gap = gap_to(owner, job)
      if (own_end and began_after(window, gap, own_end, mode.ttl)) or (replaces and gap and gap > 0) then
        return jobs.store(job, base .. job.id)
      end
    end
    if replaces then
      redis.call('DEL', keys.owner, keys.follow_up, keys.late)
      jobs.remove_delayed(owner)
      jobs.emit('removed', owner, 'prev', 'delayed')
      announce(job.id, owner)
      return take_over(own_end and (mode.extend and own_end or window.ends))
    end
    -- These modes promise that the latest data runs, and the owner has moved on while this job was in the outbox.
    if window.is_over and (mode.replace or mode.keepLastIfActive) then
      return take_over(own_end)
    end

    local follows = mode.keepLastIfActive and redis.call('LPOS', base .. 'active', owner)
    if follows then
      keep_as_follow_up(job, keys)
    end
    job.result, job.owner, job.follows = 'd', owner, follows
    if follows or not mode.replace then
      announce(owner, job.id)
    end
    if mode.replace or follows then
      return
    end
    if mode.extend and has_ttl then
      set_owner(keys, owner, own_end, arrival)
    end
    if is_delayed then
      jobs.reschedule(owner, job)
    end
  end
end
