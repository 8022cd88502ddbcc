-- The start of a change that moves or frees jobs. It happens on time or not at all, and on a full Redis too.
-- @include deadline

-- A full Redis checks only a script's first write, and lets a delete through.
redis.call('DEL', KEYS.absent)
