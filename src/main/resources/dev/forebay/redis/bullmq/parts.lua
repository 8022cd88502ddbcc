-- The keys that belong to a job beside its hash.
local PARTS = { ':logs', ':dependencies', ':processed', ':failed', ':unsuccessful' }

local function count_parts(key)
  return redis.call('EXISTS', key .. PARTS[1], key .. PARTS[2], key .. PARTS[3], key .. PARTS[4], key .. PARTS[5])
end

local function rename_parts(from, to)
  for _, part in ipairs(PARTS) do
    if redis.call('EXISTS', from .. part) == 1 then
      redis.call('RENAME', from .. part, to .. part)
    end
  end
end

local function delete_with_parts(key)
  local keys = { key, key .. ':lock' }
  for at, part in ipairs(PARTS) do
    keys[at + 2] = key .. part
  end
  redis.call('DEL', unpack(keys))
end

-- Whether BullMQ's counter could have given the id. It gives none such as 007 or 1e3, or of 16 digits.
local function is_counted(id)
  return #id < 16 and string.find(id, '^[1-9]%d*$') ~= nil
end
