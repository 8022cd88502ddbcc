-- Tells other outboxes that this one has pinned what it needs up to `before`. Returns whether any window is left.
-- @include idempotency/pins

-- After a delete, a full Redis lets the script write.
redis.call('DEL', KEYS.absent)
pins.renew(tonumber(ARGV.before))
return redis.call('EXISTS', KEYS.windows)
