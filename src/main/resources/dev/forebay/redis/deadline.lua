-- Ends the script if its caller has given up. A write that leaves no receipt must not happen after that.
-- @include clock
if now > tonumber(ARGV.deadline) then
  return redis.error_reply('LATE the deadline has passed')
end
