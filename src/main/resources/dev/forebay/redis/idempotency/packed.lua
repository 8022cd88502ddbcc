-- Finds the windows that the sweep has packed. A sorted set spends over 100 bytes on each, and this under 20.
--
-- A record has 16 bytes: the first 72 bits of its key's digest, its score, and whether it is the note of an own id. The
-- digest's first 24 bits are its position. The hash `KEYS.packed_windows` has a bucket of records for each range of
-- positions, under the range's start. Ranges are halved one at a time, from the left, so their number says where
-- each lies.
local BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'
local packed = { RECORD_BYTES = 16, POSITIONS = 2 ^ 24, loaded = {} }

-- Returns the numbers of buckets and records, and the greatest power of two that the buckets have reached.
function packed.shape()
  if not packed.buckets then
    local buckets, records = unpack(redis.call('HMGET', KEYS.packed_windows, 'buckets', 'records'))
    packed.buckets, packed.records = tonumber(buckets) or 1, tonumber(records) or 0
  end
  return packed.buckets, packed.records, 2 ^ (select(2, math.frexp(packed.buckets)) - 1)
end

-- Returns the start and the width of the range that a position lies in.
function packed.range_of(position)
  local buckets, _, whole = packed.shape()
  local width = packed.POSITIONS / whole
  if position < (buckets - whole) * width then
    width = width / 2
  end
  return position - position % width, width
end

function packed.bucket(start)
  packed.loaded[start] = packed.loaded[start] or redis.call('HGET', KEYS.packed_windows, string.format('%d', start))
  return packed.loaded[start] or ''
end

-- Returns the bytes that a key's records begin with, and the start of their range.
function packed.locate(key)
  local function bits(from)
    local value = 0
    for at = from, from + 3 do
      value = value * 64 + (string.find(BASE64, string.sub(key, at, at), 1, true) or 1) - 1
    end
    return value
  end
  local position = bits(1)
  return struct.pack('>I3I3I3', position, bits(5), bits(9)), (packed.range_of(position))
end

-- Returns the score of the record at this place in a bucket, and whether it is a note.
function packed.score_at(bucket, at)
  local high, low = struct.unpack('>I4I3', bucket, at + 9)
  return high * 4096 + (low - low % 2) / 4096, low % 2 == 1
end

-- Calls `visit` with the score of each of a key's records, whether that is a note, and its place in its bucket.
function packed.each_of(key, visit)
  if select(2, packed.shape()) == 0 then
    return
  end
  local prefix, start = packed.locate(key)
  local bucket = packed.bucket(start)
  local at = string.find(bucket, prefix, 1, true)
  while at do
    if at % packed.RECORD_BYTES == 1 then
      local score, is_note = packed.score_at(bucket, at)
      visit(score, is_note, at)
    end
    at = string.find(bucket, prefix, at + 1, true)
  end
end
