-- Answers whether the queue is dry, or else whether it has room below its waiting limit. It runs for many queues.
if ARGV.question == 'dry' then
  return queue.is_dry() and 'yes' or 'no'
end
return queue.room(1) > 0 and 'yes' or 'no'
