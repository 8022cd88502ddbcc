-- Publishes one message per row. Returns for each how many subscribers it reached, or why it was not published.
-- @include deadline, idempotency/former, idempotency/packed
local REPEAT, NO_ROOM_FOR_KEY = -1, -2

local function latest_end(key)
  local latest, former = tonumber(redis.call('ZSCORE', KEYS.windows, key) or 0), former_key_in(key)
  packed.each_of(key, function(score) latest = math.max(latest, score) end)
  return former and math.max(latest, latest_end(former)) or latest
end

local function publish(message, key, key_until, arrival)
  if key ~= '' then
    if latest_end(key) >= tonumber(arrival) then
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
  results[#results + 1] = publish(
    ARGV[row + COLUMN.message], ARGV[row + COLUMN.key], ARGV[row + COLUMN.key_until], ARGV[row + COLUMN.arrival])
end
return results
