-- As any-type/look.lua, without the cost of building the whole queue.
-- @include bullmq/waiting
if ARGV.question == 'dry' then
  return has_nothing_to_take(KEYS.queue) and 'yes' or 'no'
end
return room_in(KEYS.queue) > 0 and 'yes' or 'no'
