-- Returns what `work` returns, or an error reply if one of the queue's keys has the wrong type.
local function open_and(queue, work)
  local fault = queue.open()
  return fault and redis.error_reply(fault) or work()
end
