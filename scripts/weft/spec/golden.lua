-- Stored files that a spec compares with, and that only `weft test --update` writes.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local paths = require "weft.base.paths"

local golden = { update = os.getenv "WEFT_UPDATE" == "1" }

---@class weft.Golden
---@field path string
---@field negated boolean
---@field updating boolean
local Golden = {}
Golden.__index = Golden

---A relative path lies beside the spec, unless only the working folder has it.
---@param path string
---@param negated boolean
---@param noun string
---@return weft.Golden
function golden.new(path, negated, noun)
  local near = paths.beside(expect.path(path, "the path", "the " .. noun), caller.user().file)
  path = paths.readable(path) and not paths.readable(near) and path or near
  local updating = golden.update and not negated
  if not paths.readable(path) and not updating then
    local message = 'there is no %s "%s"; run `weft test --update` to write it, and look at it'
    diagnostic.raise("missing-file", message, noun, path)
  end
  return setmetatable({ path = path, negated = negated, updating = updating }, Golden)
end

---The path with a word before its extension.
---@param word string
---@param extension? string
---@return string
function Golden:beside(word, extension)
  local stem, own = self.path:match "^(.*[^/])(%.[^./]*)$"
  return (stem or self.path) .. "." .. word .. (extension or own or "")
end

---Updates the file, or leaves the actual result beside it, or clears an old one away.
---@param same boolean
---@param write fun(path: string)
---@return boolean whether the assertion holds
function Golden:settle(same, write)
  if self.negated then
    return same
  elseif not same then
    write(self.updating and self.path or self:beside "actual")
  end
  if same or self.updating then
    os.remove(self:beside "actual")
    os.remove(self:beside("diff", ".png"))
  end
  return same or self.updating
end

---@return string
function Golden:advice()
  return ('The actual one is "%s"; if it is right, run `weft test --update`.'):format(self:beside "actual")
end

return golden
