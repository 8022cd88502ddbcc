-- Counts the entries of all priorities.
-- @include stream/keys
return { 'length', total_length() }
