-- Returns the names of the consumer groups that are served over HTTP.
-- @include stream/keys
return redis.call('HKEYS', HTTP_GROUPS)
