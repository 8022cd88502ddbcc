-- As any-type/dry.lua, without the cost of building the whole queue.
-- @include bullmq/dryness
return has_nothing_to_take(KEYS.queue) and 1 or 0
