-- The windows of idempotency keys. Times are on this server's clock.
--
-- The sorted set `KEYS.windows` scores each key by the end of its latest window. An earlier window is `<key>:<end>`.
-- It is in that set too, for the sweep, and in `KEYS.earlier_windows`, where it can be found by its key.
-- Once a queue has more than a few windows, the sweep moves them out of both: see packed.lua.
-- @include clock, idempotency/scores, idempotency/packed
local function window_name(key, ends_at)
  return string.format('%s:%015.0f', key, ends_at)
end

-- A key's latest window is pinned under the name that it gets if the key is used again.
local function pin_of(window, ends_at)
  return string.find(window, ':', 1, true) and window or window_name(window, ends_at)
end

-- The id that a job gets if that of its key is taken by a job from an earlier window.
local function own_id(key_id, ends_at)
  return string.format('%s-%.0f', key_id, ends_at)
end

local windows = {}
do
  local ends, earlier, has_earlier = KEYS.windows, KEYS.earlier_windows, nil

  local function are_any_earlier()
    if has_earlier == nil then
      has_earlier = redis.call('EXISTS', earlier) == 1
    end
    return has_earlier
  end

  local function first_earlier(key, since)
    return are_any_earlier()
      and redis.call('ZRANGE', earlier, '[' .. window_name(key, since), '(' .. key .. ';', 'BYLEX', 'LIMIT', 0, 1)[1]
  end

  -- Returns the end of a window that overlaps this one, of which the job is then a repeat, however late it comes.
  function windows.find(key, since, ends_at)
    -- Most keys are new, and this finds that out with the least work.
    if not (now > ends_at or are_any_earlier() or redis.call('ZSCORE', ends, key) or packed.may_have(key)) then
      return nil
    end
    local function end_if_overlapping(score)
      local found, length = read_window(score, ends_at - since)
      -- Its length may be a guess, but it cannot have begun in the future.
      return found >= since and math.min(found - length, now) <= ends_at and found or nil
    end
    local function overlapping(name)
      -- During an upgrade, a gateway of format 1 may have swept an earlier window's score.
      local score = name and (redis.call('ZSCORE', ends, name) or string.match(name, ':(%d+)$'))
      return score and end_if_overlapping(score)
    end
    local earliest = overlapping(first_earlier(key, since)) or overlapping(key)
      -- Format 1 kept one earlier window, under this name.
      or (now > ends_at and overlapping(key .. ':overtaken')) or nil
    packed.each_of(key, function(score, is_note)
      local found = not is_note and end_if_overlapping(score)
      earliest = found and math.min(found, earliest or found) or earliest
    end)
    return earliest
  end

  -- As `find`, for a job that an earlier release may have recorded under another key.
  function windows.find_either(key, former, since, ends_at)
    local found = windows.find(key, since, ends_at)
    return found or (former and former ~= '' and windows.find(former, since, ends_at)) or nil
  end

  -- Returns the function that removes the window again.
  function windows.add(key, since, ends_at)
    local added = window_score(since, ends_at)
    if redis.call('ZADD', ends, 'NX', added, key) == 1 then
      return function() redis.call('ZREM', ends, key) end
    end
    local latest = tonumber(redis.call('ZSCORE', ends, key))
    local moved = window_name(key, math.floor(math.min(latest, added)))
    redis.call('ZADD', earlier, 0, moved)
    redis.call('ZADD', ends, math.min(latest, added), moved, math.max(latest, added), key)
    has_earlier = true
    return function()
      redis.call('ZADD', ends, latest, key)
      redis.call('ZREM', ends, moved)
      redis.call('ZREM', earlier, moved)
    end
  end

  -- Notes that the window's job has an id of its own, since an earlier job had the key's. Returns the note's name.
  function windows.note_own_id(key, since, ends_at)
    local note = window_name(key, ends_at) .. ':id'
    redis.call('ZADD', ends, window_score(since, ends_at), note)
    return note
  end

  function windows.has_own_id(key, ends_at)
    local has_note = redis.call('ZSCORE', ends, window_name(key, ends_at) .. ':id')
    packed.each_of(key, function(score, is_note)
      has_note = has_note or (is_note and math.floor(score) == ends_at)
    end)
    return has_note
  end

  -- Removes members of the sorted set.
  function windows.remove(...)
    redis.call('ZREM', earlier, ...)
    redis.call('ZREM', ends, ...)
  end
end
