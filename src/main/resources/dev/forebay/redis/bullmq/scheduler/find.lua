-- Returns a scheduler, or nothing.
-- @include bullmq/scheduler/keys
return describe(ARGV.id)
