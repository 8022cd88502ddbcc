-- Deletes a page of the windows that end by `cutoff`, needed or not, unless Redis uses less than `target` bytes.
-- Returns how many, and the position to go on from.
-- @include memory, idempotency/buckets, idempotency/pins
if read_memory() < tonumber(ARGV.target) then
  return { 'forgotten', 0, 'next', false, 'has_room', true }
end

-- After a delete, a full Redis lets the script write.
redis.call('DEL', KEYS.absent)
local LOOSE_PER_CALL = 250
local position, before, forgotten = tonumber(ARGV.position), ARGV.cutoff + 1, 0

local scored = redis.call(
  'ZRANGEBYSCORE', KEYS.windows, '-inf', string.format('(%.0f', before), 'WITHSCORES', 'LIMIT', 0, LOOSE_PER_CALL)
for at = 1, #scored, 2 do
  windows.remove(scored[at])
  pins.unpin_for_all(pin_of(scored[at], math.floor(scored[at + 1])))
  forgotten = forgotten + 1
end

if forgotten < LOOSE_PER_CALL then
  position = buckets.walk(position, function(bucket, at)
    local score = packed.score_at(bucket, at)
    if score >= before then
      return false
    elseif score < now then
      pins.unpin_for_all(buckets.name_at(bucket, at))
    end
    forgotten = forgotten + 1
    return true
  end)
  buckets.save()
end

-- Where a queue has few windows, the keys beside them take more than they do. But another outbox must stay known, or
-- the windows that come later would not wait for its sweep.
local _, other_pins = pins.of_others()
if forgotten > 0 and #other_pins == 0 and redis.call('EXISTS', KEYS.windows, KEYS.packed_windows) == 0 then
  redis.call('DEL', KEYS.pins, KEYS.earlier_windows, unpack(pins.all_sets()))
end
return { 'forgotten', forgotten, 'next', position, 'has_room', false }
