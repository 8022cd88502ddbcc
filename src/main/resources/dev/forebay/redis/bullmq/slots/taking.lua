-- What a replay into a queue with groups adds: a job whose guard has a concurrency takes a slot, or else stays behind.
-- @include bullmq/with-splits, bullmq/slots/slots
do
  local add, rename_finished, stopped = queue.add, queue.rename_finished, {}

  -- Once one of a group's jobs stays behind, so do the later ones.
  function queue.must_wait(job, lacks_room)
    local group = job.guard.group
    local unfinished, _, has_failed = slots.of(group)
    if has_failed or unfinished >= job.guard.concurrency then
      -- The outbox has chosen the job, so what it knows of the group is out of date.
      redis.call('ZADD', CHANGED_GROUPS, 0, group)
      stopped[group] = true
    end
    stopped[group] = stopped[group] or lacks_room
    return stopped[group]
  end

  function queue.add(job)
    if not job.guard.group or queue.has(job.id) then
      return add(job)
    end
    -- The slot comes first, so that a refused command cannot leave a job without one.
    slots.put(job.id, UNFINISHED, job.guard.group, job.plan.dedup and job.plan.dedup.id or '')
    add(job)
    if job.result ~= 'e' and not job.follows then
      slots.free(job.id, UNFINISHED, job.guard.group)
    end
  end

  function queue.rename_finished(id)
    local new_id = rename_finished(id)
    if new_id then
      slots.rename(id, new_id)
    end
    return new_id
  end
end
