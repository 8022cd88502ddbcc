-- Publishes one message per row. Returns for each how many subscribers it reached, or why it was not published.
-- @include deadline, idempotency/packed
local REPEAT, NO_ROOM_FOR_KEY = -1, -2

local function latest_end(key)
  local latest = tonumber(redis.call('ZSCORE', KEYS.windows, key) or 0)
  packed.each_of(key, function(score) latest = math.max(latest, score) end)
  return latest
end

local function publish(message, key, former_key, key_until, arrival)
  if key ~= '' then
    if latest_end(key) >= arrival or (former_key ~= '' and latest_end(former_key) >= arrival) then
      return REPEAT
    end
    if type(redis.pcall('ZADD', KEYS.windows, key_until, key)) == 'table' then
      return NO_ROOM_FOR_KEY
    end
  end
  return redis.call('PUBLISH', ARGV.channel, message)
end

local results = {}
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  results[#results + 1] = publish(ARGV[row + COLUMN.message], ARGV[row + COLUMN.key], ARGV[row + COLUMN.former_key],
    ARGV[row + COLUMN.key_until], tonumber(ARGV[row + COLUMN.arrival]))
end
return results
