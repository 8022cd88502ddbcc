-- Returns whether this server has a gateway that cannot read packed windows: `some`, `none`, or `unknown` so far.
--
-- Such a gateway tries five times a second to overwrite `KEYS.probe` with 1, which does nothing while that key is
-- missing. So this gives the key the time as its value, and sees whether that lasts.
-- @include clock
local QUIET_MILLIS = 3000
local value = redis.call('GET', KEYS.probe)
local since = value ~= '1' and value and tonumber(value)
if since and since <= now then
  return now - since >= QUIET_MILLIS and 'none' or 'unknown'
end
local refusal = redis.pcall('SET', KEYS.probe, string.format('%.0f', now)).err
if refusal then
  -- A full Redis refuses their writes as well. Only packing can end that.
  return string.find(refusal, 'OOM', 1, true) and 'none' or redis.error_reply(refusal)
end
return value == '1' and 'some' or 'unknown'
