-- Returns the fields that a lease tells of a job, of which the data is false if the job is gone.
local fields = redis.call('HMGET', KEYS.queue .. ARGV.id, 'name', 'data', 'timestamp', 'priority', 'atm')
return { fields[1] or '', fields[2], fields[3] or '0', fields[4] or '0', fields[5] or '0' }
