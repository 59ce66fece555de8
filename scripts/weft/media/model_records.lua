-- Builds a weft.Scene from what a reader writes, which core/media/scene/records.h describes.
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local sources = require "weft.base.sources"

local HEAD = "=c1BI8"
local HEAD_BYTES = HEAD:packsize()

---@param kind string
---@return fun(bytes: string): number[]
local function list_of(kind)
  return function(bytes)
    local list = {}
    for at = 1, #bytes // 4 do
      list[at] = kind:unpack(bytes, 4 * at - 3)
    end
    return list
  end
end

---@type table<string, fun(bytes: string): any>
local VALUES = {
  s = tostring,
  b = function(bytes)
    return bytes ~= "\0"
  end,
  i = function(bytes)
    return (("I4"):unpack(bytes))
  end,
  f = function(bytes)
    return (("f"):unpack(bytes))
  end,
  I = list_of "I4",
  F = list_of "f",
  ["{"] = function()
    return {}
  end,
}

---@param reader file*
---@param count integer
---@return string?
local function read_exactly(reader, count)
  local bytes = count > 0 and reader:read(count) or ""
  return #bytes == count and bytes or nil
end

---@param reader file*
---@return string? kind nil if the reader has stopped short
---@return string? key
---@return string? bytes
local function next_record(reader)
  local head = read_exactly(reader, HEAD_BYTES)
  if head then
    local kind, key_bytes, size = HEAD:unpack(head)
    local key = read_exactly(reader, key_bytes)
    local bytes = key and read_exactly(reader, size)
    return bytes and kind, key, bytes
  end
end

---@param reader file*
---@param scene weft.Scene with empty `files`, `pictures` and `warnings`
---@return string? code of the failure, if there is one
---@return string? reason
return function(reader, scene)
  local open = { scene }
  for kind, key, bytes in next_record, reader do
    local into = open[#open]
    if VALUES[kind] then
      local value = VALUES[kind](bytes)
      into[key == "" and #into + 1 or key] = value
      open[#open + 1] = kind == "{" and value or nil
    elseif kind == "}" then
      open[#open] = nil
    elseif kind == "p" then
      table.insert(scene.pictures, os.tmpname())
      diagnostic.check(core.write(scene.pictures[#scene.pictures], bytes))
    elseif kind == "<" then
      sources.note(bytes)
      table.insert(scene.files, bytes)
    elseif kind == "?" then
      table.insert(scene.warnings, { code = key, message = (bytes:gsub("%c", " ")) })
    elseif kind == "!" then
      return key, (bytes:gsub("%c", " "))
    else
      return nil
    end
  end
  return "bad-file", "it crashed the reader, or took it over a minute"
end
