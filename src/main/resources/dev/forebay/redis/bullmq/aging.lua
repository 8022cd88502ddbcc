-- Raises priorities as `policy.aging` says. A job's field `agesAt` is when it gains its next step.
--
-- Only a new job can overtake one that waits, so the waiting ones are raised in passes, when jobs are added. An
-- entering job is aged to the same moment as those around it, or it would pass its equals.
-- @include prelude, bullmq/scores
local function aging_of(base)
  local MOST_PER_CALL, LONGEST_BETWEEN_PASSES, KEPT_FOR = 1000, 1000, 86400000
  local prioritized, state = base .. 'prioritized', 'forebay:' .. base .. 'aging'
  -- Every job has been aged to `done`. While a pass is under way, those up to the score `reached` have been to `doing`.
  local done, doing, reached

  local function priority_at(time, priority, ages_at)
    local steps = time < ages_at and 0 or 1 + math.floor((time - ages_at) / policy.aging.every)
    return math.max(1, priority - steps * policy.aging.step), ages_at + steps * policy.aging.every
  end

  -- A pass starts at the front, so that no job is raised before an equal that came earlier.
  local function continue_pass()
    local next_jobs =
      redis.call('ZRANGEBYSCORE', prioritized, '(' .. reached, '+inf', 'WITHSCORES', 'LIMIT', 0, MOST_PER_CALL)
    for at = 1, #next_jobs, 2 do
      local id, score = next_jobs[at], tonumber(next_jobs[at + 1])
      local ages_at = tonumber(redis.call('HGET', base .. id, 'agesAt'))
      if ages_at and ages_at <= doing then
        local raised, next_at = priority_at(doing, math.floor(score / PRIORITY_SLOTS), ages_at)
        redis.call('HSET', base .. id, 'priority', raised, 'agesAt', next_at)
        redis.call('ZADD', prioritized, raised * PRIORITY_SLOTS + score % PRIORITY_SLOTS, id)
      end
    end
    if #next_jobs < 2 * MOST_PER_CALL then
      done = doing
    else
      reached = next_jobs[#next_jobs]
    end
    redis.call('HSET', state, 'done', done, 'doing', doing, 'reached', reached)
    redis.call('PEXPIRE', state, KEPT_FOR)
  end

  local function raise_waiting()
    done, doing, reached = unpack(redis.call('HMGET', state, 'done', 'doing', 'reached'))
    done, doing = tonumber(done) or 0, tonumber(doing) or 0
    if doing == done and now - done >= math.min(policy.aging.every, LONGEST_BETWEEN_PASSES) then
      doing, reached = now, string.format('%.0f', 2 * PRIORITY_SLOTS - 1)
    end
    if doing ~= done then
      continue_pass()
    end
  end

  local ages = {}

  -- Returns the priority that the job enters with.
  function ages.raise_entering(key, priority, ages_at)
    if not done then
      raise_waiting()
    end
    if priority <= 1 then
      return priority
    end
    local raised, next_at = priority_at(done, priority, ages_at)
    -- The pass under way has gone by this job's place, and will not come back for it.
    if doing ~= done and raised < math.floor(reached / PRIORITY_SLOTS) then
      raised, next_at = priority_at(doing, priority, ages_at)
    end
    redis.call('HSET', key, 'priority', raised, 'agesAt', next_at)
    return raised
  end

  return ages
end
