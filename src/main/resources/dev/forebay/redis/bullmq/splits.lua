-- A queue's splits. `KEYS.queue` is what all the queue's own keys start with, and each split has such a base too.
local SPLITS = 'forebay:' .. KEYS.queue .. 'splits'

local function split_base(id)
  return string.sub(KEYS.queue, 1, -2) .. '-split-' .. id .. ':'
end

-- Returns the id of the split that has this base, or false for the queue's own.
local function split_at(base)
  return base ~= KEYS.queue and string.sub(base, #split_base(''), -2)
end

-- The ids are read once per call, and again after a split is registered.
local split_ids

local function register_split(id)
  redis.call('HSET', SPLITS, id, '')
  split_ids = nil
end

-- Returns the base of the split that has the job, if any has.
local function split_with(job_id)
  split_ids = split_ids or redis.call('HKEYS', SPLITS)
  for _, id in ipairs(split_ids) do
    if redis.call('EXISTS', split_base(id) .. job_id) == 1 then
      return split_base(id)
    end
  end
end

-- Returns the base of the queue or the split that has the job, if any has.
local function base_with(job_id)
  return redis.call('EXISTS', KEYS.queue .. job_id) == 1 and KEYS.queue or split_with(job_id)
end

local function all_bases()
  local bases = { KEYS.queue }
  for _, id in ipairs(redis.call('HKEYS', SPLITS)) do
    bases[#bases + 1] = split_base(id)
  end
  return bases
end

local function closed_key(id)
  return 'forebay:' .. KEYS.queue .. 'split-closed:' .. id
end
