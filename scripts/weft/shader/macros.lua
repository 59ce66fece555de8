-- Where a shader's files define and mention macros. No condition is evaluated, so this is all that may count.
local directives = require "weft.shader.directives"

local macros = {}

---@class weft.glsl.Macros
---@field private gathered weft.glsl.Gathered
---@field definitions table<string, table<integer, weft.glsl.Directive[]>> by macro and by file
---@field private mentions table<integer, table<string, true>> by file, once asked for
local Macros = {}
Macros.__index = Macros

---@param gathered weft.glsl.Gathered
---@return weft.glsl.Macros
function macros.of(gathered)
  local definitions = {}
  for number, file in ipairs(gathered.files) do
    for _, directive in ipairs(file.directives) do
      local name = directives.macro_of(directive)
      if name then
        definitions[name] = definitions[name] or {}
        definitions[name][number] = definitions[name][number] or {}
        table.insert(definitions[name][number], directive)
      end
    end
  end
  return setmetatable({ gathered = gathered, definitions = definitions, mentions = {} }, Macros)
end

---@param texts string[]
---@param by_file table<integer, weft.glsl.Directive[]>
local function add_bodies(texts, by_file)
  for _, list in pairs(by_file) do
    for _, directive in ipairs(list) do
      table.insert(texts, directive.rest)
    end
  end
end

---The macros that a file names, and those that their definitions name in turn.
---@param number integer
---@return table<string, true>
function Macros:mentioned_in(number)
  if self.mentions[number] then
    return self.mentions[number]
  end
  local file = self.gathered.files[number]
  local texts, names = { file.ending }, {}
  for _, directive in ipairs(file.directives) do
    table.insert(texts, directive.before)
    table.insert(texts, directive.name ~= "include" and directive.rest or "")
  end
  for _, text in ipairs(texts) do
    for word in text:gmatch "[%a_][%w_]*" do
      if self.definitions[word] and not names[word] then
        names[word] = true
        add_bodies(texts, self.definitions[word])
      end
    end
  end
  self.mentions[number] = names
  return names
end

return macros
