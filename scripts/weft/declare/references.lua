-- How a script names a shader: by a path, inline, or as either of those in a table with further keys.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local inline = require "weft.shader.inline"
local params = require "weft.base.params"
local paths = require "weft.base.paths"

local references = {}

---@class weft.ShaderTable
---@field [1] string|weft.Source
---@field entry? string the function to run; default `main`, or in a filter `shade`
---@field language? "glsl"|"hlsl"|"slang" default what its ending says

---@alias weft.Shader string|weft.Source|weft.ShaderTable

---Equal tables become one object, so that whatever is derived from one is derived once.
---@type table<string, weft.ShaderTable>
local interned = setmetatable({}, { __mode = "v" })

local table_options = expect.record {
  entry = expect.that("the name of a function", function(value)
    return type(value) == "string" and value:find "^[%a_][%w_]*$"
  end),
  language = expect.one_of { "glsl", "hlsl", "slang" },
}

---A path is from the file that holds the call.
---@type weft.Check
local function check_plain(value, key, owner)
  if inline.is(value) then
    return value
  elseif type(value) ~= "string" then
    expect.fail(value, key, owner, 'a path, weft.glsl [[ ... ]] or { "blur.hlsl", entry = "CSMain" }')
  elseif value:find "[\n;]" and value:find "[{(]" then
    diagnostic.raise("bad-value", "%s: a plain string is a path; write %s = weft.glsl [[ ... ]]", owner, key)
  end
  return paths.beside(expect.path(value, key, owner), caller.direct().file)
end

---@type weft.Check
function references.check(value, key, owner)
  if type(value) ~= "table" or getmetatable(value) or value[1] == nil then
    return check_plain(value, key, owner)
  end
  local plain, named = check_plain(value[1], key .. "[1]", owner), params.merge(value)
  named[1] = nil
  local checked = table_options(named, key, owner)
  checked[1] = plain
  local name = inline.is(plain) and ("\0%p"):format(plain) or plain
  local identity = table.concat({ checked.entry or "", checked.language or "", name }, " ")
  checked = interned[identity] or checked
  interned[identity] = checked
  return checked
end

---@param checked weft.Shader
---@param origin weft.Origin the line that names it
---@return weft.glsl.Source
function references.source(checked, origin)
  if type(checked) == "string" then
    return { path = checked, origin = origin }
  elseif inline.is(checked) then
    return checked --[[@as weft.Source]]
  end
  return params.merge(
    references.source(checked[1], origin),
    { entry = checked.entry, language = checked.language }
  )
end

return references
