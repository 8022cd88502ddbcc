-- Returns the packed windows that ended before `before`, of the page at `position`, and the next page's position.
--
-- Every bucket has windows of all ages, so a sweep must walk them all. The first page is a fair sample, and says
-- whether that is worth it yet.
-- @include idempotency/buckets, idempotency/pins
local WORTHWHILE_SHARE, LONGEST_PAUSE = 1 / 16, 3600000
local position, before = tonumber(ARGV.position), tonumber(ARGV.before)
local own_sweep, all_swept = pins.own_sweep(), pins.of_others()

local page, seen, newly_ended = {}, 0, 0
local next_page = buckets.walk(position, function(bucket, at)
  local score = packed.score_at(bucket, at)
  seen = seen + 1
  -- Windows that this outbox has swept, and that wait for another's sweep, need no second look.
  if score < before and (score >= own_sweep or score < all_swept) then
    local ends_at, length = read_window(score, 0)
    page[#page + 1] = { 'window', buckets.name_at(bucket, at), 'ends_at', ends_at, 'length', length }
    newly_ended = newly_ended + (score >= own_sweep and 1 or 0)
  end
end)
local can_wait = position == 0 and next_page
  and newly_ended < seen * WORTHWHILE_SHARE and before - own_sweep < LONGEST_PAUSE
return { 'windows', can_wait and {} or page, 'next', not can_wait and next_page, 'can_wait', can_wait }
