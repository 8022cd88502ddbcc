-- Returns how many of the wanted jobs the queue's waiting limit has room for.
-- @include open
local wanted = tonumber(ARGV.wanted)
return open_and(queue, function()
  return math.max(0, math.min(wanted, queue.room(wanted)))
end)
