-- The graph that an importer writes: a script and its files, which can be run as they are or saved to a
-- folder. What a file said gets into the script only through `literal`, as data.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
local inline = require "weft.shader.inline"
local paths = require "weft.base.paths"
local scripts = require "weft.base.scripts"
local suggest = require "weft.base.suggest"

local SUPPORT = paths.module_folder() .. "support/"

---@class weft.import.Script
---@field name string
---@field origin weft.Origin where what is added now comes from
---@field params table<string, table>
---@field inputs table<string, true> the names of its pictures
---@field lines { text: string, origin: weft.Origin }[] the body of its function
---@field whole? string in place of those: all of it below its requires
---@field is_fixed? boolean none of its parameters may be a function of the frame
---@field file string the first that it was made of
---@field modules table<string, true> of the support folder
---@field shaders table<string, weft.glsl.Source>
---@field blobs table<string, string>
---@field pictures table<string, string> the files that go with it, as seen from the shader
local Script = {}
Script.__index = Script

local Code = {}
local KEYWORDS = " and break do else elseif end false for function goto if in local nil "
  .. "not or repeat return then true until while "

---@param text string
---@return string
local function quoted(text)
  return '"'
    .. text:gsub(utf8.len(text) and '[%c"\\]' or '[%c"\\\128-\255]', function(byte)
      return ("\\%03d"):format(byte:byte())
    end)
    .. '"'
end

---@param key string
---@return boolean
local function is_word(key)
  return key:find "^[%a_][%w_]*$" ~= nil and not KEYWORDS:find(" " .. key .. " ", 1, true)
end

---@param number number
---@return string
local function numeral(number)
  if number ~= number or math.abs(number) == math.huge then
    return number ~= number and "(0/0)" or number > 0 and "1e999" or "(-1e999)"
  end
  return tonumber(tostring(number)) == number and tostring(number) or ("%.17g"):format(number)
end

---@param value any
---@param indent? string
---@return string
local function literal(value, indent)
  if getmetatable(value) == Code then
    return value.text
  elseif type(value) ~= "table" then
    return type(value) == "string" and quoted(value)
      or type(value) == "number" and numeral(value)
      or tostring(value)
  end
  local items = {}
  local inner = (indent or "  ") .. "  "
  for index, item in ipairs(value) do
    items[index] = literal(item, inner)
  end
  for _, key in ipairs(value[1] == nil and suggest.keys(value) or {}) do
    items[#items + 1] = (is_word(key) and key or "[" .. quoted(key) .. "]")
      .. " = "
      .. literal(value[key], inner)
  end
  local flat = table.concat(items, ", ")
  if #flat + #inner < 72 then
    return flat == "" and "{}" or "{ " .. flat .. " }"
  end
  return ("{\n%s%s,\n%s}"):format(inner, table.concat(items, ",\n" .. inner), indent or "  ")
end

---Lua of the importer's own, with each %s as a value.
---@param format string
---@param ... any
---@return { text: string }
function Script.code(format, ...)
  local values = table.pack(...)
  for index = 1, values.n do
    values[index] = literal(values[index])
  end
  return setmetatable({ text = format:format(table.unpack(values, 1, values.n)) }, Code)
end

---@param owner string a variable of the script's
---@param key string
---@return { text: string }
function Script.field(owner, key)
  return setmetatable(
    { text = is_word(key) and owner .. "." .. key or ("%s[%s]"):format(owner, quoted(key)) },
    Code
  )
end

---@param path string
---@return weft.import.Script
function Script.new(path)
  local name = (path:match "([^/]*)%.[^./]*$" or path:match "[^/]*$"):gsub("^[@.]+", "")
  local self =
    { name = name ~= "" and name or "shader", origin = { file = path, line = 1 }, modules = { media = true } }
  self.file = path
  self.params = {}
  self.inputs = {}
  self.lines = {}
  self.shaders = {}
  self.blobs = {}
  self.pictures = {}
  return setmetatable(self, Script)
end

---Refuses the file, at the current origin.
---@param code string
---@param format string
---@param ... any
---@return any never
function Script:fail(code, format, ...)
  return diagnostic.raise_at(self.origin, code, format, ...)
end

---Adds a statement, as `code` makes it.
---@param format string
---@param ... any
function Script:add(format, ...)
  table.insert(self.lines, { text = Script.code(format, ...).text, origin = self.origin })
end

---@param name string
---@param text? string by default that of the support folder's file
---@param origin? weft.Origin of its first line; by default it is Weft's, and errors in it name it
---@return { text: string } the value that stands for it
function Script:shader(name, text, origin)
  text = text or paths.read_text(SUPPORT .. name, 1)
  origin = origin or { file = ("%s#%s"):format(self.origin.file, name), line = 1 }
  self.shaders[name] = { text = text, file = origin.file, line = origin.line, includes = self.shaders }
  return Script.code("\1shader\2%s\3", name)
end

---@param name string
---@param bytes string
---@return { text: string }
function Script:blob(name, bytes)
  self.blobs[name] = bytes
  return Script.code("\1blob\2%s\3", name)
end

---@param name string
---@param path string
---@return { text: string }
function Script:picture(name, path)
  self.pictures[name] = path
  return Script.code("\1picture\2%s\3", name)
end

---Takes all its code from a file of the support folder, in which each $word stands for a value.
---@param name string
---@param values table<string, any>
function Script:fill(name, values)
  self.whole = paths.read_text(SUPPORT .. name, 1):gsub("%$([%w_]+)", function(word)
    return literal(values[word])
  end)
end

local HEAD = "\n-- It works on encoded values. `inputs` holds pictures that replace files.\n"
  .. "local function effect(g, p, inputs)"
local TAIL = [[
end

return weft.graph {
  name = %s,
  params = %s,
  build = function(g, p)
    g:output("color", effect(g, p, {}), { space = "raw" })
  end,
}, effect
]]

---@param forms table<string, string> how each kind of file is named
---@return string
---@return weft.Origin[] by line
function Script:text(forms)
  local first = self.whole and self.origin or { file = self.file, line = 1 }
  local texts = {}
  local origins = {}
  local function put(text, origin)
    texts[#texts + 1] = text:gsub("\1(%a+)\2(.-)\3", function(kind, name)
      return forms[kind]:format(name)
    end)
    for _ in (text .. "\n"):gmatch "\n" do
      origins[#origins + 1] = origin or first
    end
  end
  for _, module in ipairs(suggest.keys(self.modules)) do
    put(('local %s = require "%s"'):format(module, module))
  end
  if self.whole then
    put(self.whole)
    return table.concat(texts, "\n"), origins
  end
  put('local weft = require "weft"\n' .. HEAD)
  for _, line in ipairs(self.lines) do
    put("  " .. line.text, line.origin)
  end
  put(Script.code(TAIL, self.name, self.params).text)
  return table.concat(texts, "\n"), origins
end

---@return weft.Graph
---@return fun(g: weft.Builder, p: table, inputs: table, name: string): weft.Image
function Script:run()
  local text, origins = self:text { shader = "shaders[%s]", blob = "blobs[%s]", picture = "pictures[%s]" }
  local chunk = "=" .. origins[1].file
  local environment =
    { shaders = {}, blobs = self.blobs, pictures = self.pictures, math = math, ipairs = ipairs }
  for name, source in pairs(self.shaders) do
    environment.shaders[name] = inline.placed(source)
  end
  -- Saved, the script has these modules beside it. Unsaved, all scripts share the installed ones.
  function environment.require(name)
    return scripts.require(self.modules[name] and "weft.import.support." .. name or name, SUPPORT)
  end
  caller.translate(chunk, origins)
  local compiled = load(text, chunk, "t", environment)
    or self:fail("limit", "an expression here nests too deeply")
  return diagnostic.call(compiled)
end

---@return table<string, string> contents by file name
function Script:files()
  local files = { ["graph.lua"] = self:text { shader = "%s", blob = "media.read %s", picture = "%s" } }
  for name in pairs(self.modules) do
    files[name .. ".lua"] = paths.read_text(SUPPORT .. name .. ".lua", 1)
  end
  for name, source in pairs(self.shaders) do
    files[name] = source.text
  end
  for name, bytes in pairs(self.blobs) do
    files[name] = bytes
  end
  for name, path in pairs(self.pictures) do
    local file <close> = assert(io.open(paths.beside(path, self.file), "rb"))
    files[name] = file:read "a"
  end
  return files
end

return Script
