-- Lists and changes the packed windows. Nothing is written before `buckets.save`.
--
-- A packed window is named as an earlier one is, `<key>:<end>`, but after the 12 characters that are left of its key.
-- @include idempotency/windows
local buckets = {}
do
  local RECORD_BYTES, POSITIONS = packed.RECORD_BYTES, packed.POSITIONS
  -- Records per bucket. Fewer would take more memory, and more would make each change a larger write.
  local LEAST_ON_AVERAGE, MOST_ON_AVERAGE = 20, 32
  -- Only a key with many windows, or keys that were chosen for it, can fill a bucket.
  local MOST_BY_MERGING, MOST_IN_ONE = 96, 256
  local RECORDS_PER_PAGE, BUCKETS_PER_CALL = 1000, 200
  local SHORT_KEY, END_OF_SCORES = 12, 2 ^ 44
  local changed = {}

  local function put(start, bucket)
    packed.loaded[start], changed[start] = bucket, true
  end

  -- Returns the records for whose place `is_wanted` holds, and the others.
  local function divide(bucket, is_wanted)
    local wanted, others = {}, {}
    for at = 1, #bucket, RECORD_BYTES do
      table.insert(is_wanted(at) and wanted or others, string.sub(bucket, at, at + RECORD_BYTES - 1))
    end
    return table.concat(wanted), table.concat(others)
  end

  -- Returns the start and the middle of the range that is halved next.
  local function next_to_halve()
    local count, _, whole = packed.shape()
    local width = POSITIONS / whole
    return (count - whole) * width, (count - whole + 0.5) * width
  end

  local function split()
    local start, middle = next_to_halve()
    local bucket = packed.bucket(start)
    local left, right = divide(bucket, function(at) return struct.unpack('>I3', bucket, at) < middle end)
    put(start, left)
    put(middle, right)
    packed.resize(packed.buckets + 1)
  end

  -- While a sweep is under way, the buckets ahead of it are still full, and must not be merged.
  local function merge()
    packed.resize(packed.buckets - 1)
    local start, middle = next_to_halve()
    local both = packed.bucket(start) .. packed.bucket(middle)
    if #both > MOST_BY_MERGING * RECORD_BYTES then
      packed.resize(packed.buckets + 1)
      return false
    end
    put(start, both)
    put(middle, '')
    return true
  end

  function buckets.are_sparse()
    local count, records = packed.shape()
    return count > 1 and records < count * LEAST_ON_AVERAGE
  end

  -- Returns whether another call could merge more.
  function buckets.merge_sparse()
    for _ = 1, BUCKETS_PER_CALL do
      if not (buckets.are_sparse() and merge()) then
        return false
      end
    end
    return true
  end

  -- Returns whether the record was taken.
  function buckets.add(key, score, is_note)
    local prefix, start = packed.locate(key)
    local bucket = packed.bucket(start)
    if #bucket >= MOST_IN_ONE * RECORD_BYTES or score < 0 or score >= END_OF_SCORES then
      return false
    end
    local low = math.floor(score % 4096 * 2048) * 2 + (is_note and 1 or 0)
    put(start, bucket .. prefix .. struct.pack('>I4I3', math.floor(score / 4096), low))
    packed.records = packed.records + 1
    if packed.records > packed.buckets * MOST_ON_AVERAGE and packed.buckets < POSITIONS then
      split()
    end
    return true
  end

  function buckets.name_at(bucket, at)
    local characters = {}
    for from = at, at + 6, 3 do
      local bits = struct.unpack('>I3', bucket, from)
      for shift = 18, 0, -6 do
        local digit = math.floor(bits / 2 ^ shift) % 64 + 1
        characters[#characters + 1] = string.sub(BASE64, digit, digit)
      end
    end
    local score, is_note = packed.score_at(bucket, at)
    return window_name(table.concat(characters), math.floor(score)) .. (is_note and ':id' or '')
  end

  function buckets.is_packed(window)
    return string.find(window, ':', 1, true) == SHORT_KEY + 1
  end

  function buckets.remove(window, ends_at)
    local wants_note, found = string.sub(window, -3) == ':id', nil
    packed.each_of(window, function(score, is_note, at)
      found = math.floor(score) == ends_at and is_note == wants_note and at or found
    end)
    if found then
      local _, start = packed.locate(window)
      local bucket = packed.bucket(start)
      put(start, string.sub(bucket, 1, found - 1) .. string.sub(bucket, found + RECORD_BYTES))
      packed.records = packed.records - 1
    end
  end

  -- Calls `visit` with the bucket and the place of each record of a page, and removes those for which it returns true.
  -- Returns the position of the next page, or false after the last. A walk from 0 misses no record that is there
  -- throughout, however the ranges change between its pages.
  function buckets.walk(position, visit)
    local seen = 0
    for _ = 1, BUCKETS_PER_CALL do
      local start, width = packed.range_of(position)
      local bucket, doomed = packed.bucket(start), {}
      for at = 1, #bucket, RECORD_BYTES do
        doomed[at] = visit(bucket, at) or nil
      end
      if next(doomed) then
        local removed, kept = divide(bucket, function(at) return doomed[at] end)
        put(start, kept)
        packed.records = packed.records - #removed / RECORD_BYTES
      end
      position, seen = start + width, seen + #bucket / RECORD_BYTES
      if position == POSITIONS or seen >= RECORDS_PER_PAGE then
        break
      end
    end
    return position < POSITIONS and position
  end

  function buckets.save()
    if not next(changed) then
      return
    elseif packed.records == 0 then
      redis.call('DEL', KEYS.packed_windows)
      return
    end
    redis.call('HSET', KEYS.packed_windows, 'buckets', packed.buckets, 'records', string.format('%d', packed.records))
    for start in pairs(changed) do
      local field, bucket = string.format('%d', start), packed.loaded[start]
      if bucket == '' then
        redis.call('HDEL', KEYS.packed_windows, field)
      else
        redis.call('HSET', KEYS.packed_windows, field, bucket)
      end
    end
  end
end
