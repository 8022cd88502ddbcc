-- Tells other outboxes that this one has pinned what it needs up to `before`. If it has left the packed windows for
-- later, it is no further than it was.
-- @include idempotency/pins

-- After a delete, a full Redis lets the script write.
redis.call('DEL', KEYS.absent)
local before = tonumber(ARGV.before)
pins.renew(ARGV.is_complete == 'true' and before or math.min(before, pins.own_sweep()))
return 0
