-- Removes a scheduler, with its next job if that is still delayed. Returns whether there was one.
-- @include on-time, bullmq/scheduler/keys, bullmq/removal
local due = due_of(ARGV.id)
if not due then
  return 0
end
if redis.call('ZREM', base .. 'delayed', job_id_of(ARGV.id, due)) == 1 then
  delete_job(base, job_id_of(ARGV.id, due), 'delayed')
end
redis.call('ZREM', schedulers, ARGV.id)
redis.call('DEL', hash_of(ARGV.id))
return 1
