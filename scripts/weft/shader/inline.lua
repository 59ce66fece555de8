-- Shaders written inside a script, and the line on which their text starts.
local caller = require "weft.base.caller"
local expect = require "weft.base.expect"

local inline = {}

---@class weft.Source: weft.glsl.Source
---@field text string
---@field file string
---@field line integer of the text's first line

local Source = { __name = "weft.Source" }

---@return string
function Source.__tostring()
  return "a shader"
end

---Scripts' texts by path; false for one that cannot be read.
---@type table<string, string|false>
local scripts = {}

---Equal sources are one object, so that whatever is derived from one is derived once.
---@type table<string, weft.Source>
local interned = setmetatable({}, { __mode = "v" })

---The script's text with its line ends as Lua reads them in a long string.
---@param path string
---@return string|false
local function script_text(path)
  if scripts[path] == nil then
    local file <close> = io.open(path, "rb")
    local text = file and file:read "a"
    scripts[path] = text and text:gsub("\r\n?", "\n") or false
  end
  return scripts[path]
end

---@param text string
---@return integer
local function newlines(text)
  return select(2, text:gsub("\n", ""))
end

---Lua tells the line of the call but not of the string, which may skip a first newline or stand elsewhere.
---So the text is looked for in the script, nearest the call. Computed text is taken to start below the call.
---@param text string
---@param call weft.Origin
---@return integer
local function first_line(text, call)
  local height = newlines(text)
  local best, least = call.line + math.min(height, 1), math.huge
  local script, line, from = script_text(call.file), 1, 1
  local found = script and text ~= "" and script:find(text, 1, true)
  while script and found do
    line = line + newlines(script:sub(from, found - 1))
    local gap = math.max(line - call.line, call.line - line - height)
    if gap >= least then
      break
    end
    best, least, from, found = line, gap, found, script:find(text, found + #text, true)
  end
  return best
end

---@param text string
---@return weft.Source
function inline.new(text)
  expect.string(text, "its argument", "weft.glsl")
  local _, call = caller.of_public()
  call = call.file and call.line and call or { file = call.file or "?", line = call.line or 0 }
  local key = call.file .. "\0" .. call.line .. "\0" .. text
  local source = interned[key]
  if not source then
    source = setmetatable({ text = text, file = call.file, line = first_line(text, call) }, Source)
    interned[key] = source
  end
  return source
end

---A shader that Weft wrote itself.
---@param text string
---@return weft.Source
function inline.generated(text)
  local source = interned[text] or setmetatable({ text = text, file = "weft", line = 1 }, Source)
  interned[text] = source
  return source
end

---@param source weft.glsl.Source with its text and place
---@return weft.Source
function inline.placed(source)
  return setmetatable(source, Source) --[[@as weft.Source]]
end

---@param value any
---@return boolean
function inline.is(value)
  return getmetatable(value) == Source
end

---Drops what is known of the scripts, which may have been edited.
function inline.forget()
  scripts, interned = {}, setmetatable({}, { __mode = "v" })
end

return inline
