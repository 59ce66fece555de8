-- Where a shader's files define and mention macros. No condition is evaluated, so this is all that may count.
local directives = require "weft.shader.directives"

local macros = {}

---@class weft.glsl.Macros
---@field private gathered weft.glsl.Gathered
---@field private definitions table<string, table<integer, weft.glsl.Directive[]>> by macro and by file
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

---@param file weft.glsl.File
---@return table<string, true> the words in its conditions
local function tested_words(file)
  local words = {}
  for _, directive in ipairs(file.directives) do
    if directives.OPENS[directive.name] or directive.name == "elif" then
      for word in directive.rest:gmatch "[%a_][%w_]*" do
        words[word] = true
      end
    end
  end
  return words
end

---What a file makes of a macro, whatever another has said. A guard stands for its own file, so no two agree.
---@param list weft.glsl.Directive[] the file's, about that macro
---@param is_tested boolean by the file
---@return (string|table)? nil if it only gives a default
local function claim_of(list, is_tested)
  if is_tested then
    return list[1].name == "define" and list[1].rest:find "^%s*[%w_]+%s*$" and list or nil
  end
  local texts = {}
  for index, directive in ipairs(list) do
    texts[index] = directives.plain_text(directive)
  end
  return table.concat(texts)
end

---The includes that disagree about a macro, with each other or with the shader: two libraries, say, that each
---have their own PI, or the same include guard.
---@return table<integer, true> by the files' numbers
function Macros:rivals()
  local tested, rivals = {}, {}
  for number, file in ipairs(self.gathered.files) do
    local is_entry = number > 1 and number <= 1 + self.gathered.entry_count
    tested[number] = not is_entry and tested_words(file) or nil
  end
  for name, by_file in pairs(self.definitions) do
    local claimants, first, disagree = {}, nil, false
    for number, list in pairs(by_file) do
      local claim = tested[number] and claim_of(list, tested[number][name])
      if claim then
        table.insert(claimants, number)
        first = first or claim
        disagree = disagree or claim ~= first
      end
    end
    for _, number in ipairs(disagree and claimants or {}) do
      rivals[number] = number > 1 or nil
    end
  end
  return rivals
end

return macros
