-- Returns the ends of some windows, evenly spread, each with the bytes that it stands for. A random `offset` from 0 to
-- 1 keeps the samples of many small queues fair.
-- @include idempotency/sizes
local MOST_POINTS, BYTES_PER_POINT = 64, 4096
local points = {}

local function spread(count, bytes, score_at_rank)
  local wanted = math.min(count, MOST_POINTS, math.ceil(bytes / BYTES_PER_POINT))
  for point = 0, wanted - 1 do
    local rank = math.min(count - 1, math.floor((point + ARGV.offset) * count / wanted))
    points[#points + 1] = { 'ends_at', math.floor(score_at_rank(rank)), 'bytes', bytes / wanted }
  end
end

local loose, loose_bytes, _, packed_bytes = read_sizes()
spread(loose, loose_bytes, function(rank)
  return redis.call('ZRANGE', KEYS.windows, rank, rank, 'WITHSCORES')[2]
end)

-- Forgetting starts at the first page and may stop anywhere, so the sample is from a random one.
local scores = {}
local function note(bucket, at)
  scores[#scores + 1] = packed.score_at(bucket, at)
end
if not buckets.walk(math.floor(ARGV.offset * packed.POSITIONS), note) and #scores < 500 then
  scores = {}
  buckets.walk(0, note)
end
table.sort(scores)
spread(#scores, packed_bytes, function(rank) return scores[rank + 1] end)
return points
