-- Packs up to `limit` windows of the sorted set, after the `skipped` that earlier calls had to leave there. Returns how
-- many it left, and whether there is more to do.
--
-- Windows only ever move this way, and a sweep looks at the sorted set first, so it misses none. A pin goes by its
-- window's name, which packing changes, so a window stays while another outbox could heed a pin of it.
-- @include idempotency/buckets, idempotency/pins

-- After a delete, a full Redis lets the script write.
redis.call('DEL', KEYS.absent)
local DIGEST_LENGTH = 22
local limit = tonumber(ARGV.limit)
local first = redis.call('ZCOUNT', KEYS.windows, '-inf', string.format('(%.0f', pins.own_sweep())) + ARGV.skipped
local scored = redis.call('ZRANGE', KEYS.windows, first, first + limit - 1, 'WITHSCORES')
local _, other_pins = pins.of_others()

local moved = {}
for at = 1, #scored, 2 do
  local window, score = scored[at], tonumber(scored[at + 1])
  local key, suffix = string.match(window, '^([A-Za-z0-9_-]*)(.*)')
  local is_note = suffix ~= '' and string.find(suffix, '^:%d+:id$')
  local is_known = #key == DIGEST_LENGTH and (suffix == '' or is_note or string.find(suffix, '^:%d+$'))
  local pin = score < now and pin_of(window, math.floor(score))
  local must_stay = pin and #other_pins > 0 and pins.is_in(pins.all_sets(), pin)
  if is_known and not must_stay and buckets.add(key, score, is_note) then
    moved[#moved + 1] = window
    if pin then
      pins.unpin_for_all(pin)
    end
  end
end
local can_merge_more = buckets.merge_sparse()
buckets.save()
if #moved > 0 then
  windows.remove(unpack(moved))
end
return { 'left', #scored / 2 - #moved, 'has_more', #scored / 2 == limit or can_merge_more }
