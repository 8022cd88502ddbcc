-- A key is one digest, or two. The second is the key that an earlier release gave the same event. Its windows make a
-- job a repeat as well, but none is ever added.
local DIGEST_LENGTH = 22

local function former_key_in(key)
  return #key == 2 * DIGEST_LENGTH and string.sub(key, DIGEST_LENGTH + 1) or nil
end
