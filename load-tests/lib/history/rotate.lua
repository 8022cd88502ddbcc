-- wrk sends a file's requests round and round, each time with a new delivery id, and ends as post.lua does.
-- Its arguments are the file, in which each request follows a line with its length, the number of this load, and how
-- many requests earlier loads have sent.
dofile("load-tests/lib/speed/post.lua")

function init(args)
  local file, load_number = assert(io.open(args[1], "rb")), tonumber(args[2])
  local heads, tails, sent = {}, {}, tonumber(args[3])
  for length in file:lines() do
    local text = file:read(tonumber(length))
    local first, last = text:find("DELIVERY", 1, true)
    heads[#heads + 1], tails[#tails + 1] = text:sub(1, first - 1), text:sub(last + 1)
  end
  math.randomseed(load_number)
  request = function()
    sent = sent + 1
    local turn = sent % #heads + 1
    -- The id starts at random, as a real one does, since ids in order would be cheaper to index.
    local id = string.format("%08x-%04x-4000-8000-%012x", math.random(0, 0x7fffffff), load_number, sent)
    return heads[turn] .. id .. tails[turn]
  end
end
