-- Writing a new graph's files.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local failure = require "weft.cli.shared.failure"
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"

local folder = {}

---Writes nothing if any of the files exists.
---@param path string
---@param files table<string, string> contents by name
---@return string word the folder, as a shell takes it
function folder.write(path, files)
  if path == "" then
    failure.usage "the folder needs a name"
  end
  path = path:gsub("/+$", "")
  for _, name in ipairs(suggest.keys(files)) do
    local existing <close> = io.open(path .. "/" .. name)
    if existing then
      failure.raise("bad-value", '"%s/%s" exists already; choose another name', path, name)
    end
  end
  for name, contents in pairs(files) do
    diagnostic.check(core.write(path .. "/" .. name, contents))
  end
  return path:find "[^%w_./-]" and paths.quoted(path) or path
end

return folder
