-- An erased job takes its copies with it.
-- @include erasing, bullmq/mirror/copies
local function erase_copies()
  for _, base in ipairs(redis.call('HKEYS', MIRRORS)) do
    for id in pairs(targets_by_id) do
      drop_copy(base, id)
    end
  end
end
