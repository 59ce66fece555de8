-- Follows `#define` and `#if` far enough to tell which lines count. The directives stay in the text for
-- the compiler, so a condition that cannot be decided here is left to it: its branches count as "maybe".

local expression = require "weft.shader.expression"
local place = require "weft.shader.place"

---@class weft.glsl.Branch
---@field live boolean false if the compiler surely skips it
---@field doubt? weft.glsl.Branch the innermost branch around it, or itself, that may or may not be taken
---@field taken? boolean whether this or an earlier branch of its `#if` is taken; nil for maybe
---@field closed? boolean
---@field opener? weft.glsl.Node
---@field outer? weft.glsl.Branch

---@class weft.glsl.Conditions
---@field branch weft.glsl.Branch
---@field macros table<string, { body: string?, doubt: weft.glsl.Branch? }>
---@field tested table<string, boolean> every name that a condition has looked up
local Conditions = {}
Conditions.__index = Conditions

-- No expression holds this, so whatever is given it cannot be decided.
local UNKNOWN = "?"
local PREDEFINED = { __VERSION__ = { body = "460" }, VULKAN = { body = "100" }, GL_ES = {} }

---@param defines table<string, string>
---@return weft.glsl.Conditions
function Conditions.new(defines)
  local macros = {}
  for name, body in pairs(defines) do
    macros[name] = { body = body }
  end
  return setmetatable({ branch = { live = true }, macros = macros, tested = {} }, Conditions)
end

---@param name string
---@param body string? nil to undefine it
function Conditions:define(name, body)
  self.macros[name] = { body = body, doubt = self.branch.doubt }
end

---@param name string
---@return string? body
---@return boolean sure
function Conditions:lookup(name)
  self.tested[name] = true
  local macro = self.macros[name] or PREDEFINED[name]
  if macro and not (macro.doubt and macro.doubt.closed) then
    return macro.body, true
  elseif macro or name:find "^GL_" or name:find "^__" then
    return UNKNOWN, false
  end
  return nil, true
end

---@param text string
---@return boolean? holds nil for maybe
function Conditions:decide(text)
  local function defined(name)
    local body, sure = self:lookup(name)
    return not sure and UNKNOWN or body and " 1 " or " 0 "
  end
  text = text:gsub("%f[%w_]defined%s*%(%s*([%w_]+)%s*%)", defined):gsub("%f[%w_]defined%s+([%w_]+)", defined)
  local plain = expression.substitute(text, function(name)
    return " " .. (self:lookup(name) or "0") .. " "
  end)
  local value = plain and expression.evaluate(plain)
  return value and value[1] ~= 0
end

local TESTS = { ifdef = "defined %s", ifndef = "!defined %s", ["if"] = "%s", elif = "%s", ["else"] = "1" }

---@param node weft.glsl.Node
---@param outer weft.glsl.Branch
---@param earlier boolean? whether an earlier branch is taken
---@param opener weft.glsl.Node
function Conditions:enter(node, outer, earlier, opener)
  local holds = outer.live and not earlier and self:decide(TESTS[node.name]:format(node.rest))
  local branch =
    { live = holds ~= false, doubt = outer.doubt, taken = earlier, outer = outer, opener = opener }
  if branch.live then
    branch.taken = holds
    branch.doubt = (holds == nil or earlier == nil) and branch or outer.doubt
  end
  self.branch = branch
end

---@param node weft.glsl.Node a directive
---@param floor weft.glsl.Branch the branch in which the current file began
---@return boolean conditional whether it was `#if` or one of its kin
function Conditions:follow(node, floor)
  local name, branch = node.name, self.branch
  if name == "if" or name == "ifdef" or name == "ifndef" then
    self:enter(node, branch, false, node)
  elseif name == "elif" or name == "else" or name == "endif" then
    if branch == floor then
      place.fail(node, "shader", "this #%s has no #if before it in its file", name)
    end
    branch.closed, self.branch = true, branch.outer
    if name ~= "endif" then
      self:enter(node, branch.outer, branch.taken, branch.opener)
    end
  else
    local macro, bracket, body = node.rest:match "^%s*([%w_]+)(%(?)(.*)"
    if branch.live and macro and (name == "define" or name == "undef") then
      self:define(macro, name == "define" and (bracket == "" and body or UNKNOWN) or nil)
    end
    return false
  end
  return true
end

return Conditions
