-- A BullMQ queue that takes flows too.
-- @include bullmq/with-splits, bullmq/flow
do
  local add = queue.add

  function queue.add(job)
    return (job.plan.children and not queue.has(job.id) and add_flow or add)(job)
  end
end
