-- Finds the windows that the sweep has packed. A sorted set spends over 100 bytes on each, and this under 20.
--
-- A record has 16 bytes: the first 72 bits of its key's digest, its score, and whether it is the note of an own id. The
-- digest's first 24 bits are its position. The hash `KEYS.packed_windows` has a bucket of records for each range of
-- positions, under the range's start. Ranges are halved one at a time, from the left, so their number says where
-- each lies.
local BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'
local packed = { RECORD_BYTES = 16, POSITIONS = 2 ^ 24, loaded = {} }

function packed.resize(buckets)
  packed.buckets, packed.whole = buckets, 2 ^ (select(2, math.frexp(buckets)) - 1)
end

-- Returns the numbers of buckets and records, and the greatest power of two that the buckets have reached.
function packed.shape()
  if not packed.buckets then
    local buckets, records = unpack(redis.call('HMGET', KEYS.packed_windows, 'buckets', 'records'))
    packed.records = tonumber(records) or 0
    packed.resize(tonumber(buckets) or 1)
  end
  return packed.buckets, packed.records, packed.whole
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

local function read_digits()
  packed.digits = {}
  for place, character in ipairs({ string.byte(BASE64, 1, -1) }) do
    packed.digits[character] = place - 1
  end
  return packed.digits
end

-- Returns the 24 bits that four characters stand for.
local function bits(digits, a, b, c, d)
  return (((digits[a] or 0) * 64 + (digits[b] or 0)) * 64 + (digits[c] or 0)) * 64 + (digits[d] or 0)
end

-- Returns the bytes that a key's records begin with, and the start of their range.
function packed.locate(key)
  local digits = packed.digits or read_digits()
  local a, b, c, d, e, f, g, h, i, j, k, l = string.byte(key, 1, 12)
  local position = bits(digits, a, b, c, d)
  local prefix = struct.pack('>I3I3I3', position, bits(digits, e, f, g, h), bits(digits, i, j, k, l))
  return prefix, (packed.range_of(position))
end

-- Returns false if the key has no record, judging by its position alone.
function packed.may_have(key)
  local _, records = packed.shape()
  if records == 0 then
    return false
  end
  local position = bits(packed.digits or read_digits(), string.byte(key, 1, 4))
  return string.find(packed.bucket((packed.range_of(position))), struct.pack('>I3', position), 1, true) ~= nil
end

-- Returns the score of the record at this place in a bucket, and whether it is a note.
function packed.score_at(bucket, at)
  local high, low = struct.unpack('>I4I3', bucket, at + 9)
  return high * 4096 + (low - low % 2) / 4096, low % 2 == 1
end

-- Calls `visit` with the score of each of a key's records, whether that is a note, and its place in its bucket.
function packed.each_of(key, visit)
  local _, records = packed.shape()
  if records == 0 then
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
