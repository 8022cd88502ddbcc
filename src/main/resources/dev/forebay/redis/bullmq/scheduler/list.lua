-- Returns up to `limit` schedulers past the first `offset`, the soonest first, and fewer if their data is large.
-- @include bullmq/scheduler/keys
local offset, limit = tonumber(ARGV.offset), tonumber(ARGV.limit)
local found, bytes_left = {}, 2 ^ 20
for at, id in ipairs(redis.call('ZRANGE', schedulers, offset, offset + limit)) do
  if at > limit or bytes_left <= 0 then
    return { 'schedulers', found, 'next', offset + #found }
  end
  found[at] = describe(id)
  bytes_left = bytes_left - #(redis.call('HGET', hash_of(id), 'data') or '')
end
return { 'schedulers', found, 'next', false }
