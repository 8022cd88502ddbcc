-- Looks through one page of the server's keys for targets that no id leads to. It erases the follow-ups among them,
-- and names the jobs that have been given a longer id: by a reused idempotency key, or on their return from a split.
-- @include on-time, erasing, bullmq/splits, bullmq/deduplication, bullmq/mirror/copies
local KEYS_PER_CALL = 2000
local SPLIT_SUFFIX = '%-split%-' .. string.rep('%x', 8) .. '$'

local function look_at(key, name)
  if string.sub(name, 1, 3) == 'dn:' then
    local id, opts = unpack(redis.call('HMGET', key, 'jid', 'opts'))
    return claim(id, follow_up_timestamp(opts)) and redis.call('DEL', key)
  end
  local returned = string.gsub(name, SPLIT_SUFFIX, '')
  for _, id in ipairs({ returned, plain_id_in(returned) }) do
    for _, target in ipairs(id ~= name and targets_by_id[id] or {}) do
      report_alias(target, name)
    end
  end
end

local bases = all_bases()
for _, mirror in ipairs(redis.call('HKEYS', MIRRORS)) do
  bases[#bases + 1] = mirror
end
local pattern = string.gsub(string.sub(KEYS.queue, 1, -2), '%p', '\\%0') .. '[:\\-]*'
local cursor, keys = unpack(redis.call('SCAN', ARGV.cursor, 'MATCH', pattern, 'COUNT', KEYS_PER_CALL, 'TYPE', 'hash'))
for _, key in ipairs(keys) do
  for _, base in ipairs(bases) do
    if string.sub(key, 1, #base) == base then
      look_at(key, string.sub(key, #base + 1))
    end
  end
end
return reply(cursor ~= '0' and cursor)
