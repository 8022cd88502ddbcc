-- What the scripts of a queue start with: the time, and the queue's settings, whose durations are in milliseconds.
-- @include clock
local policy = cjson.decode(ARGV.policy)

-- Returns an error's text if the key exists with another type.
local function wrong_type(key, expected)
  local found = redis.call('TYPE', key).ok
  local is_wrong = found ~= 'none' and found ~= expected
  return is_wrong and 'WRONGTYPE ' .. key .. ' is a ' .. found .. ', not a ' .. expected or nil
end
