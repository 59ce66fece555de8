-- A shader's files as one text, with every branch of every condition, and with no directives.

local directives = require "weft.shader.directives"

---@class weft.glsl.Branches
---@field text string
---@field definitions table<string, string[]> each macro's distinct #define lines

local BRACKETS = { { "(", ")" }, { "{", "}" } }
-- The preprocessor refuses deeper ones.
local DEEPEST_INCLUDE = 64

---@class weft.glsl.BranchWriter
---@field gathered weft.glsl.Gathered
---@field pieces string[]
---@field open integer[] how many of each of BRACKETS are open
---@field definitions table<string, string[]>
---@field seen table<weft.glsl.File|string, true> the files and the definitions so far
local Writer = {}
Writer.__index = Writer

---@param text string
function Writer:add(text)
  table.insert(self.pieces, text)
  for kind, pair in ipairs(BRACKETS) do
    self.open[kind] = self.open[kind]
      + select(2, text:gsub("%" .. pair[1], ""))
      - select(2, text:gsub("%" .. pair[2], ""))
  end
end

---Two branches may each open the same bracket, so each starts with those open that were at the #if.
---@param open integer[]
function Writer:return_to(open)
  for kind, pair in ipairs(BRACKETS) do
    local extra = self.open[kind] - open[kind]
    self:add(pair[2]:rep(extra) .. pair[1]:rep(-extra))
  end
end

---@param directive weft.glsl.Directive
function Writer:define(directive)
  local name, text = directives.macro_of(directive), directives.plain_text(directive)
  if name and not self.seen[text] then
    self.seen[text] = true
    self.definitions[name] = self.definitions[name] or {}
    table.insert(self.definitions[name], directive.text)
  end
end

---@param file? weft.glsl.File is left out if it has been added already
---@param depth integer
function Writer:add_file(file, depth)
  if not file or self.seen[file] or depth > DEEPEST_INCLUDE then
    return
  end
  self.seen[file] = true
  local at_conditions = {}
  for _, directive in ipairs(file.directives) do
    self:add(directive.before)
    if directives.OPENS[directive.name] then
      table.insert(at_conditions, { table.unpack(self.open) })
    elseif directive.name == "endif" then
      table.remove(at_conditions)
    elseif directives.ENDS_BRANCH[directive.name] then
      self:return_to(at_conditions[#at_conditions])
    elseif directive.name == "define" then
      self:define(directive)
    else
      self:add_file(self.gathered.files[self.gathered.targets[directive]], depth + 1)
    end
  end
  self:add(file.ending .. "\n")
end

---@param gathered weft.glsl.Gathered
---@return weft.glsl.Branches
return function(gathered)
  local self =
    setmetatable({ gathered = gathered, pieces = {}, open = { 0, 0 }, definitions = {}, seen = {} }, Writer)
  for _, file in ipairs(gathered.files) do
    self:add_file(file, 0)
  end
  return {
    text = table.concat(self.pieces):gsub('"[^"\n]*"', ""):gsub("\\\n", ""),
    definitions = self.definitions,
  }
end
