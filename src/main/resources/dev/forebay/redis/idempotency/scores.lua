-- A window's score is its end in milliseconds. The fraction says how long the window was, since settings change and a
-- second entry per key would nearly double the memory. Format 1 stored no fraction.
--
-- A double has 11 bits to spare. They store a unit and up to 255 of it, rounded down. The usual settings fit exactly.
local LENGTH_CODES, PER_UNIT = 2048, 256
local LENGTH_UNITS = { 1, 100, 1000, 60000, 600000, 3600000, 86400000, 15 * 86400000 }

local function length_code(length)
  for at, unit in ipairs(LENGTH_UNITS) do
    if length < PER_UNIT * unit then
      return (at - 1) * PER_UNIT + math.floor(math.max(0, length) / unit)
    end
  end
  -- A dead letter's window is as long as its entry was old, and an entry's id can claim any age.
  return LENGTH_CODES - 1
end

local function window_score(since, ends_at)
  return ends_at + length_code(ends_at - since) / LENGTH_CODES
end

-- Returns a window's end and its length, which is `likely_length` unless the score says otherwise.
local function read_window(score, likely_length)
  local ends_at = math.floor(score)
  local code = (score - ends_at) * LENGTH_CODES
  if code == 0 or code == length_code(likely_length) then
    return ends_at, likely_length
  end
  return ends_at, code % PER_UNIT * LENGTH_UNITS[math.floor(code / PER_UNIT) + 1]
end
