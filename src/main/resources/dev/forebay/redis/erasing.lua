-- What the scripts that erase share. Each row is a job to erase, and Erasing.java reads the reply.
local targets, targets_by_id, results = {}, {}, {}
for row = FIRST_ROW, #ARGV, ROW_WIDTH do
  local target = { index = #targets, id = ARGV[row + COLUMN.id], timestamp = ARGV[row + COLUMN.timestamp] }
  targets[#targets + 1], targets_by_id[target.id] = target, targets_by_id[target.id] or {}
  table.insert(targets_by_id[target.id], target)
end

-- A target without a timestamp is the only job that can have its id.
local function has_timestamp(target, timestamp)
  return target.timestamp == '' or target.timestamp == timestamp
end

-- Gives a target one of the results in Erasure.java.
local function report(target, result)
  results[#results + 1] = { 'index', target.index, 'result', result }
end

-- Says that the target may be stored under another id.
local function report_alias(target, alias)
  results[#results + 1] = { 'index', target.index, 'result', false, 'alias', alias }
end

-- Reports the targets that mean this job as removed, and returns whether there are any.
local function claim(id, timestamp)
  local before = #results
  for _, target in ipairs(targets_by_id[id] or {}) do
    if has_timestamp(target, timestamp) then
      report(target, 'removed')
    end
  end
  return #results > before
end

-- Returns the id that an idempotency key gives, if this id is that one with a number added. No chosen id is taken
-- apart, since `order-1` is another job than `order`.
local function plain_id_in(id)
  return string.match(id, '^(%x+%-%x+%-8%x+%-%x+%-%x+)%-%d+$')
end

-- The script is called again with `next` as its cursor, unless that is false.
local function reply(next)
  return { 'results', results, 'next', next or false }
end
