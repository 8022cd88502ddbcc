-- Puts back the jobs of a lease that has reached no worker. The newest comes first, so that they keep their order.
-- @include bullmq/worker/active
local released, indexes = {}, {}
for at, id in ipairs(redis.call('LRANGE', active, 0, -1)) do
  if not indexes[id] and redis.call('GET', base .. id .. ':lock') == ARGV.token and attempt(release, id) then
    released[#released + 1], indexes[id] = id, at - 1
  end
end
end_leases(released, indexes)
return reply()
