-- A job scheduler is a member of `repeat`, scored by the time of its latest job, and a hash.
local base = KEYS.queue
local schedulers = base .. 'repeat'

local function hash_of(id)
  return schedulers .. ':' .. id
end

local function job_id_of(id, due)
  return 'repeat:' .. id .. ':' .. string.format('%d', due)
end

local function due_of(id)
  return tonumber(redis.call('ZSCORE', schedulers, id))
end

local function describe(id)
  local due = due_of(id)
  return due and { 'id', id, 'next', due, 'job', job_id_of(id, due), 'fields', redis.call('HGETALL', hash_of(id)) }
end
