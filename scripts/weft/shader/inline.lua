-- Shaders written inside a script, and the line on which their text starts.
local brackets = require "weft.base.brackets"
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"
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

---@class weft.ScriptText
---@field text string with its line ends as Lua reads them in a long string
---@field starts integer[] where each line begins

---By path; false for one that cannot be read.
---@type table<string, weft.ScriptText|false>
local scripts = {}

---Equal sources are one object, so that whatever is derived from one is derived once.
---@type table<string, weft.Source>
local interned = setmetatable({}, { __mode = "v" })

---@param path string
---@return weft.ScriptText|false
local function read_script(path)
  local file <close> = io.open(path, "rb")
  local text = file and file:read "a"
  if not text then
    return false
  end
  local script = { text = text:gsub("\r\n?", "\n"), starts = { 1 } }
  for start in script.text:gmatch "\n()" do
    table.insert(script.starts, start)
  end
  return script
end

---@param text string
---@return integer
local function newlines(text)
  return select(2, text:gsub("\n", ""))
end

---The line of the occurrence of `text` that is nearest the call, among those within `reach` lines of it.
---@param script weft.ScriptText
---@param text string
---@param call integer
---@param reach integer
---@return integer?
local function nearest(script, text, call, reach)
  local height = newlines(text)
  local line = math.min(math.max(call - height - reach, 1), #script.starts)
  local around = script.text:sub(script.starts[line], (script.starts[call + height + reach + 1] or 0) - 1)
  local best, least, from = nil, math.huge, 1
  local found = around:find(text, 1, true)
  while found do
    line = line + newlines(around:sub(from, found - 1))
    local gap = math.max(line - call, call - line - height)
    if gap >= least then
      break
    end
    best, least, from, found = line, gap, found, around:find(text, found + #text, true)
  end
  return best
end

---Lua tells the line of the call but not of the string, which may skip a first newline or stand elsewhere.
---So the text is looked for in the script, ever farther from the call. Computed text is taken to start below.
---@param text string
---@param call { file: string, line: integer }
---@return integer
local function first_line(text, call)
  if scripts[call.file] == nil then
    scripts[call.file] = read_script(call.file)
  end
  local script, reach = text ~= "" and scripts[call.file], 1
  while script do
    local line = nearest(script, text, call.line, reach)
    if line then
      return line
    end
    script, reach = reach < #script.starts and script, 8 * reach
  end
  return call.line + math.min(newlines(text), 1)
end

---@param source weft.Source
local function check_whole(source)
  local script = scripts[source.file]
  local message = script and brackets.explain_shader(source.text, script.text)
  if message then
    diagnostic.raise_at(
      { file = source.file, line = source.line + newlines(source.text) },
      "script",
      "%s",
      message
    )
  end
end

---The public function for text in a language, such as weft.glsl.
---@param language string
---@return fun(text: string): weft.Source
function inline.maker(language)
  return function(text)
    expect.string(text, "its argument", "weft." .. language)
    local _, call = caller.of_public()
    call = call.file and call.line and call or { file = call.file or "?", line = call.line or 0 }
    local key = table.concat({ language, call.file, call.line, text }, "\0")
    local source = interned[key]
    if not source then
      source = { text = text, language = language, file = call.file, line = first_line(text, call) }
      check_whole(source)
      interned[key] = setmetatable(source, Source)
    end
    return source
  end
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
