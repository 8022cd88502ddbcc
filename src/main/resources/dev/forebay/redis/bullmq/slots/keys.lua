-- The hash of slots has the id of the last event that was read in its field CURSOR, which is no job's id. A queue's
-- own name may end that key, and no name is empty or has a colon.
local SLOTS, CURSOR = KEYS.slots, ''
local CHANGED_GROUPS = SLOTS .. '::changed'
