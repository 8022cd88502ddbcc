-- Deletes the results of a replayed batch that is closed, unless a later one has replaced them. Its number stays.
if redis.call('HGET', KEYS.replay, 'number' .. ARGV.record) == ARGV.number then
  redis.call('HDEL', KEYS.replay, 'results' .. ARGV.record, 'manifest' .. ARGV.record)
end
return 0
