-- Erases the targets that are in one page of the dead letters.
-- @include decoding, on-time, erasing, erase-entries, redisq/jobs

-- A letter starts with its id. Should a worker have ordered the fields otherwise, it is decoded whole.
local function id_in(json)
  local id = string.match(json, '^{"id":"([^"\\]*)"')
  if id then
    return id
  end
  id = table_in(json).id
  return type(id) == 'string' and id or ''
end

return reply(erase_entries(policy.dlq, ARGV.cursor, function(fields)
  local json = fields.job or ''
  local id, is_meant = id_in(json), false
  for _, told in ipairs({ id, ARGV.is_exact ~= 'true' and plain_id_in(id) or nil }) do
    is_meant = targets_by_id[told] and claim(told, first_timestamp(json)) or is_meant
  end
  return is_meant
end))
