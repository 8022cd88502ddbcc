-- Each row is a window that has ended. Pins those that this outbox needs, and deletes those that no outbox needs.
-- @include idempotency/buckets, idempotency/pins

-- After a delete, a full Redis lets the script write.
redis.call('DEL', KEYS.absent)
local all_swept, other_pins = pins.of_others()
local own_pins = pins.set_of(ARGV.outbox)
local has_pins = redis.call('EXISTS', own_pins) == 1

for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local window, ends_at = ARGV[row + COLUMN.window], tonumber(ARGV[row + COLUMN.ends_at])
  local is_needed = ARGV[row + COLUMN.is_needed] == 'true'
  local pin = pin_of(window, ends_at)
  if is_needed then
    redis.call('ZADD', own_pins, 0, pin)
  elseif has_pins then
    redis.call('ZREM', own_pins, pin)
  end
  if not is_needed and ends_at < all_swept and not pins.is_in(other_pins, pin) then
    if buckets.is_packed(window) then
      buckets.remove(window, ends_at)
    elseif pin == window then
      windows.remove(window)
    -- The key may have been used again meanwhile.
    elseif math.floor(redis.call('ZSCORE', KEYS.windows, window) or 0) == ends_at then
      redis.call('ZREM', KEYS.windows, window)
    end
  end
end
buckets.save()
return 0
