-- How many jobs wait in the BullMQ queue or the split whose keys all start with `base`.
-- @include prelude, bullmq/scores

-- A delayed job that is due counts as well. Once there is no room, the result may be too high, but not above 0.
local function room_in(base)
  local room = policy.waiting_limit - redis.call('LLEN', base .. 'wait')
  room = room > 0 and room - redis.call('ZCARD', base .. 'prioritized') or room
  return room > 0 and room - redis.call('LLEN', base .. 'paused')
    - redis.call('ZCOUNT', base .. 'delayed', '-inf', (now + 1) * DELAY_SLOTS - 1) or room
end
