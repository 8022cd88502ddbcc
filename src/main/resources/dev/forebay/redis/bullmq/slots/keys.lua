-- The hash of slots has the id of the last event that was read in its field CURSOR, which is no job's id.
local SLOTS, CURSOR = 'forebay:' .. KEYS.queue .. 'slots', ''
local CHANGED_GROUPS = SLOTS .. ':changed'
