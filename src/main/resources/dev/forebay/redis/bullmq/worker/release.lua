-- Puts back the jobs of a lease that has reached no worker. The newest comes first, so that they keep their order.
-- @include bullmq/worker/active
local released, locks = {}, {}
for _, id in ipairs(redis.call('LRANGE', active, 0, -1)) do
  if redis.call('GET', base .. id .. ':lock') == ARGV.token and attempt(release, id) then
    released[#released + 1], locks[#released + 1] = id, base .. id .. ':lock'
  end
end
end_leases(released, locks)
return reply()
