-- A direct write. It leaves a receipt under its token, or does nothing once its deadline on this server's clock has
-- passed. It also deletes the receipts that `releases` names, whose writes have been confirmed.
-- @include any-type/batch
local token, deadline, releases = ARGV.token, tonumber(ARGV.deadline), ARGV.releases

local function reply_with_owners(results, fault, owners, event)
  return reply(results, fault, 'owners', owners or '', 'event', event or false)
end

local function write()
  local receipt = redis.call('HGET', KEYS.receipts, token)
  if receipt and receipt ~= VOID then
    return reply_with_owners(receipt)
  end
  if receipt or now > deadline then
    return reply_with_owners('', 'LATE')
  end
  local jobs = read_jobs()
  -- A full Redis checks only a script's first write, so that one has to allocate.
  local refusal = try('HSET', KEYS.receipts, token, '')
  if refusal then
    return reply_with_owners('', refusal)
  end
  local results, fault = add_all(jobs)
  redis.call('HSET', KEYS.receipts, token, results)
  -- A queue that drops a job in favour of another names that one, and the producer is told its id.
  -- One of the batch's events tells whoever waits for a result where the endings of earlier jobs stop.
  local owners, event = {}, nil
  for i, job in ipairs(jobs) do
    event = event or (not job.guard.split and job.event)
    local id = job.reported_id or (not job.guard.key and job.owner)
    if id then
      owners[tostring(i - 1)] = id
    end
  end
  return reply_with_owners(results, fault, next(owners) and cjson.encode(owners), event)
end

local answer = write()
for released in string.gmatch(releases, '%S+') do
  try('HDEL', KEYS.receipts, released)
end
return answer
