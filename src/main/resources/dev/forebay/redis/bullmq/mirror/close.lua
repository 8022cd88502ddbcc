-- Closes the mirror whose keys all start with `base`, and deletes up to `limit` of its jobs.
-- @include bullmq/mirror/copies, bullmq/closing
local base = ARGV.base
local mirror = closing(base, mirror_key(base, 'closed'))

for _, name in ipairs({ 'active', 'wait', 'paused' }) do
  mirror.each_in_list(name, mirror.delete)
end
for _, name in ipairs({ 'prioritized', 'waiting-children', 'delayed', 'failed' }) do
  mirror.each_in_set(name, mirror.delete)
end
local has_more = mirror.finish()
if not has_more then
  redis.call('DEL', mirror_key(base, 'copies'), mirror_key(base, 'tally'))
  redis.call('HDEL', MIRRORS, base)
end
return { 'returned', 0, 'has_more', has_more }
