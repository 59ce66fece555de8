-- `weft env`: lets a stock lua5.4 or Busted find this copy of Weft.

local env = {}

---@param parser table
function env.configure(parser)
  parser:epilog 'Use it as: eval "$(weft env)"'
end

---@param name string
---@param entries string
local function export(name, entries)
  -- Lua ignores LUA_PATH while LUA_PATH_5_4 is set.
  name = os.getenv(name .. "_5_4") and name .. "_5_4" or name
  -- A lone ";" after the separator stands for Lua's default path.
  local value = os.getenv(name) or ";"
  if value:sub(1, #entries + 1) ~= entries .. ";" then
    value = entries .. ";" .. value
  end
  print(("export %s='%s'"):format(name, (value:gsub("'", [['\'']]))))
end

---@param home weft.cli.Home
function env.main(_, home)
  export("LUA_PATH", home.path)
  export("LUA_CPATH", home.cpath)
end

return env
