-- Returns up to `limit` dead letters from after the entry `after` through `last`, each as its entry's id and its JSON.
-- @include prelude, streams
local after, last, limit = ARGV.after, ARGV.last, tonumber(ARGV.limit)
local MOST_BYTES = 2 ^ 20
local letters, bytes = {}, 0
while #letters < limit and bytes < MOST_BYTES do
  local entry = redis.call('XRANGE', policy.dlq, '(' .. after, last, 'COUNT', 1)[1]
  if not entry then
    break
  end
  local job = as_table(entry[2]).job or ''
  letters[#letters + 1], after, bytes = { 'entry', entry[1], 'job', job }, entry[1], bytes + #job
end
return letters
