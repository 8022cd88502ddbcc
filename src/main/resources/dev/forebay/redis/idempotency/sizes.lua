-- Estimates the memory of a queue's windows from their numbers. MEMORY USAGE samples too, and needs a permission.
-- @include idempotency/buckets, idempotency/pins

-- Returns the number of windows in the sorted set and their bytes, then the same for the packed ones.
local function read_sizes()
  -- The allocator rounds a bucket up, and Redis keeps a short sorted set as a list.
  local PER_RECORD, PER_BUCKET, PER_QUEUE = 17.4, 56, 350
  local function set_bytes(key)
    local members = redis.call('ZCARD', key)
    return members * (members <= 128 and 48 or 120), members
  end
  local bucket_count, records = packed.shape()
  local loose_bytes, loose = set_bytes(KEYS.windows)
  local packed_bytes = records * PER_RECORD + math.min(bucket_count, records) * PER_BUCKET
  local beside = PER_QUEUE + set_bytes(KEYS.earlier_windows)
  for _, key in ipairs(pins.all_sets()) do
    beside = beside + set_bytes(key)
  end
  if loose > 0 then
    return loose, loose_bytes + beside, records, packed_bytes
  end
  return 0, 0, records, records > 0 and packed_bytes + beside or 0
end
