-- A replay of the batch `number`, whose jobs stand for the outbox rows in `manifest`. Its backlog's fields end in
-- `record`. Unless `server` is empty, the batch is meant only for the Redis with that id.
-- @include any-type/batch
local number, manifest, server = ARGV.number, ARGV.manifest, ARGV.server
local NUMBER, RESULTS, MANIFEST = 'number' .. ARGV.record, 'results' .. ARGV.record, 'manifest' .. ARGV.record

local IDENTITY = 'forebay:identity'
if server ~= '' and redis.pcall('HEXISTS', IDENTITY, server) == 0 and redis.call('EXISTS', IDENTITY) == 1 then
  return redis.error_reply('ELSEWHERE this is not the Redis that the rows were stored for')
end

local highest, known_results, known_manifest = unpack(redis.call('HMGET', KEYS.replay, NUMBER, RESULTS, MANIFEST))
if highest and tonumber(highest) > tonumber(number) then
  return reply('', 'STALE', 'highest', highest)
end
if highest == number then
  -- A wait covers only what its own connection wrote, so this writes again. The delete gets it past a full Redis.
  local refusal = try('HDEL', KEYS.replay, 'absent') or try('HSET', KEYS.replay, NUMBER, number)
  if refusal then
    return redis.error_reply(refusal)
  end
  return reply(known_results or '', 'KNOWN', 'manifest', known_manifest or '')
end

local jobs = read_jobs()
local function record(results)
  return try('HSET', KEYS.replay, NUMBER, number, RESULTS, results, MANIFEST, manifest)
end

local refusal = record('')
if refusal then
  if not string.find(refusal, 'OOM', 1, true) then
    return redis.error_reply(refusal)
  end
  -- After a delete, a full Redis lets the script write. That buys the few bytes that settling takes, and no job.
  ceiling = 0
  redis.call('HDEL', KEYS.replay, 'absent')
  local refused_again = record('')
  if refused_again then
    return redis.error_reply(refused_again)
  end
end

-- Settles the rows that are in doubt. A receipt says if the job was taken, and a void stops a write that comes late.
for _, job in ipairs(jobs) do
  job.is_deferred = true
  local token = job.guard.token
  if token then
    local receipt = redis.call('HGET', KEYS.receipts, token)
    if not receipt then
      redis.call('HSET', KEYS.receipts, token, VOID)
    elseif receipt ~= VOID and string.find(string.sub(receipt, job.guard.index + 1, job.guard.index + 1), '[ed]') then
      job.result = 'a'
    end
  end
end

local results, fault = add_all(jobs)
record(results)
return reply(results, fault or refusal, 'manifest', manifest)
