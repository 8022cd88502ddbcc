-- Returns about `limit` of the windows that ended between `after` and `before`. A length that is unknown is 0.
-- @include idempotency/scores, idempotency/pins
local after, before = tonumber(ARGV.after), '(' .. ARGV.before
-- Windows that this outbox has swept, and that wait for another's sweep, need no second look.
if after >= (pins.of_others()) then
  after = math.max(after, pins.own_sweep() - 1)
end
local from = after + 1
-- A page takes in every window of its last millisecond, so that the next page can start after it.
local last = redis.call('ZRANGEBYSCORE', KEYS.windows, from, before, 'WITHSCORES', 'LIMIT', ARGV.limit, 1)[2]
local to = last and string.format('(%.0f', math.floor(last) + 1) or before
local scored, page = redis.call('ZRANGEBYSCORE', KEYS.windows, from, to, 'WITHSCORES'), {}
for at = 1, #scored, 2 do
  local ends_at, length = read_window(scored[at + 1], 0)
  page[#page + 1] = { 'window', scored[at], 'ends_at', ends_at, 'length', length }
end
return page
