-- Each row is a window that has ended. Pins those that this outbox needs, and deletes those that no outbox needs.
-- @include idempotency/windows, idempotency/pins

-- After a delete, a full Redis lets the script write.
redis.call('DEL', KEYS.absent)
local all_swept, other_pins = pins.of_others()
local own_pins = pins.set_of(ARGV.outbox)
local has_pins = redis.call('EXISTS', own_pins) == 1

local function is_pinned_by_another(pin)
  for _, key in ipairs(other_pins) do
    if redis.call('ZSCORE', key, pin) then
      return true
    end
  end
end

for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local window, ends_at = ARGV[row + COLUMN.window], tonumber(ARGV[row + COLUMN.ends_at])
  local is_needed = ARGV[row + COLUMN.is_needed] == 'true'
  -- A key's latest window is pinned under the name that it gets if the key is used again.
  local is_latest = not string.find(window, ':', 1, true)
  local pin = is_latest and window_name(window, ends_at) or window
  if is_needed then
    redis.call('ZADD', own_pins, 0, pin)
  elseif has_pins then
    redis.call('ZREM', own_pins, pin)
  end
  if not is_needed and ends_at < all_swept and not is_pinned_by_another(pin) then
    if not is_latest then
      redis.call('ZREM', KEYS.earlier_windows, window)
      redis.call('ZREM', KEYS.windows, window)
    -- The key may have been used again meanwhile.
    elseif math.floor(redis.call('ZSCORE', KEYS.windows, window) or 0) == ends_at then
      redis.call('ZREM', KEYS.windows, window)
    end
  end
end
return 0
