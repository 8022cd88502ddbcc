-- Redis runs Lua 5.1, without the libraries that reach outside it.
std = "lua51"
not_globals = { "debug", "dofile", "io", "loadfile", "module", "os", "package", "print", "require" }
max_line_length = 120

read_globals = {
  redis = { fields = { "call", "pcall", "sha1hex", "error_reply" } },
  cjson = { fields = { "decode", "encode" } },
  cmsgpack = { fields = { "pack", "unpack" } },
  struct = { fields = { "pack", "unpack" } },
  -- Script.java turns the names in these into positions.
  "KEYS", "COLUMN", "FIRST_ROW", "ROW_WIDTH",
}
-- A large batch frees its own arguments.
globals = { "ARGV" }

-- Files share their top-level locals, so a function's own names may repeat one that another file defines.
ignore = { "431", "432" }
