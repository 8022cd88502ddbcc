-- Reads the ids of a queue's jobs in one state, in the order that they leave it.
-- @include decoding
local base = KEYS.queue
local IS_LIST = { wait = true, paused = true, active = true }

local function keys_of(state)
  return state == 'waiting' and { 'wait', 'paused', 'prioritized' } or { state }
end

local function size_of(name)
  return redis.call(IS_LIST[name] and 'LLEN' or 'ZCARD', base .. name)
end

local function ids_in(state, offset, count)
  local ids = {}
  for _, name in ipairs(keys_of(state)) do
    local size, last = size_of(name), offset + count - #ids - 1
    if offset < size and #ids < count then
      local found = IS_LIST[name] and redis.call('LRANGE', base .. name, -last - 1, -offset - 1)
        or redis.call('ZRANGE', base .. name, offset, last)
      for at = 1, #found do
        ids[#ids + 1] = found[IS_LIST[name] and #found + 1 - at or at]
      end
    end
    offset = math.max(0, offset - size)
  end
  return ids
end

-- Only options that mention a group are decoded, since a search reads thousands.
local function group_of(id)
  local opts = redis.call('HGET', base .. id, 'opts') or ''
  local option = string.find(opts, '"group"', 1, true) and table_in(opts).group
  local group = type(option) == 'table' and option.id
  return (type(group) == 'string' or type(group) == 'number') and tostring(group) or 'default'
end
