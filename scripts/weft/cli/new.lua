-- `weft new`: a folder to start a graph from.

local folder = require "weft.cli.shared.folder"
local json = require "weft.cli.shared.json"
local paths = require "weft.base.paths"

local new = {}

local TEMPLATES = debug.getinfo(1, "S").source:match "^@(.*/)" .. "template/"

---@param parser table
function new.configure(parser)
  parser:argument("folder", "Where to put the graph, its shader and its spec."):argname "NAME"
end

---@param name string
---@return string
local function template(name)
  return table.concat(paths.lines(TEMPLATES .. name), "\n") .. "\n"
end

---@param args table
---@param home weft.cli.Home
function new.main(args, home)
  local editor = {
    ["runtime.version"] = "Lua 5.4",
    ["runtime.path"] = { "?.lua", "?/init.lua" },
    ["workspace.library"] = { home.path:match "^(.-)/%?" },
    ["workspace.checkThirdParty"] = false,
  }
  local word = folder.write(args.folder, {
    ["graph.lua"] = template "graph.lua.in",
    ["rings.glsl"] = template "rings.glsl",
    ["graph_spec.lua"] = template "graph_spec.lua.in",
    [".busted"] = 'return { _all = { lua = "lua5.4", ROOT = { "." } } }\n',
    [".luarc.json"] = json.encode(editor),
  })
  print(("Made %s. Next:\n  weft run %s --out picture.png\n  weft test %s"):format(args.folder, word, word))
end

return new
