-- What the scripts that free slots share. A slot is freed only by looking at its job: an event just says where to look.
-- @include prelude, bullmq/splits, bullmq/deduplication, bullmq/slots/slots

-- After a delete, a full Redis lets the script write. Freeing a slot takes next to no memory.
redis.call('DEL', KEYS.absent)
local bases

-- Returns the state that the job's slot should have, if any. A follow-up is a job that is yet to be made.
local function state_now(id, group, dedup_id)
  local holds, state = policy.holds and policy.holds.all ~= (policy.holds.except[group] == true), nil
  bases = bases or all_bases()
  for _, base in ipairs(bases) do
    local timestamp, finished_on = unpack(redis.pcall('HMGET', base .. id, 'timestamp', 'finishedOn'))
    if (timestamp and not finished_on)
      or (dedup_id ~= '' and redis.call('HGET', deduplication_keys(base, dedup_id).follow_up, 'jid') == id) then
      return UNFINISHED
    end
    state = state or (holds and timestamp and redis.call('ZSCORE', base .. 'failed', id) and FAILED)
  end
  return state
end

local function check_slot(id)
  local state, group, dedup_id = slots.read(id)
  local new_state = state and state_now(id, group, dedup_id)
  if not new_state then
    slots.free(id, state, group)
  elseif new_state ~= state then
    slots.put(id, new_state, group, dedup_id)
  end
end

-- See GroupSlots.java.
local function describe_slots(group)
  local unfinished, job, has_failed = slots.of(group)
  return { 'group', group, 'unfinished', unfinished, 'job', job or false, 'has_failed', has_failed or false }
end

-- Returns whether any job has a slot. If none has, the keys go: a queue without a backlog has no drain to read them.
local function tidy_up()
  if redis.call('EXISTS', BY_GROUP) == 1 then
    return true
  end
  redis.call('DEL', SLOTS)
  redis.call('PEXPIRE', CHANGED_GROUPS, 5000)
  return false
end
