-- Returns nothing unless a job with this key and window would be a repeat. Otherwise it returns the suffix that the
-- earlier job's id has after the key's id, which is mostly empty.
-- @include idempotency/windows
local ends_at = windows.find_either(ARGV.key, ARGV.former_key, tonumber(ARGV.key_since), tonumber(ARGV.key_until))
return ends_at and (windows.has_own_id(ARGV.key, ends_at) and own_id('', ends_at) or '') or false
