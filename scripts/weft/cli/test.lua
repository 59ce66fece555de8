-- `weft test`: Busted, under Lua 5.4, with weft.spec loaded.

local failure = require "weft.cli.shared.failure"

local test = { takes_all = true }

---@param parser table
function test.configure(parser)
  parser:usage "Usage: weft test [PATH...] [--update] [Busted's flags]"
  parser:flag("--update", "Write golden images and plan snapshots instead of comparing with them.")
  parser:epilog(
    "With no PATH it runs what .busted names, or else every *_spec.lua under this folder.\n"
      .. "Any other flag goes to Busted, such as --filter=PATTERN or --output=junit."
  )
end

---@param path string
---@return boolean
local function exists(path)
  local file <close> = io.open(path)
  return file ~= nil
end

---@param args { all: string[] }
function test.main(args)
  if not package.searchpath("busted.runner", package.path) then
    failure.raise("io", "Busted is not installed for Lua 5.4; install the package lua-busted")
  end
  local passed = { [0] = "weft test", "--ignore-lua" }
  local has_path = exists ".busted"
  local golden = require "weft.spec.golden"
  for _, word in ipairs(args.all) do
    golden.update = golden.update or word == "--update"
    passed[#passed + 1] = word ~= "--update" and word or nil
    has_path = has_path or word:sub(1, 1) ~= "-" and (word:sub(-4) == ".lua" or exists(word))
  end
  passed[#passed + 1] = not has_path and "." or nil
  require "weft.spec"
  require("weft.spec.loading").install()
  rawset(_G, "arg", passed)
  require "busted.runner" { standalone = false }
end

return test
