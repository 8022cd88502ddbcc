-- Anyone may have written a job's fields, and one that is spoilt must not fail the other jobs of a call.
local function table_in(json)
  local is_json, value = pcall(cjson.decode, json)
  return is_json and type(value) == 'table' and value or {}
end

local decoded = {}

-- Most jobs of a batch have the same options.
local function options_in(text)
  decoded[text] = decoded[text] or table_in(text)
  return decoded[text]
end
