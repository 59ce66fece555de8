-- Rewrites loose uniforms to suit what a pass binds: defaults, image formats and Weft's own names.

local constant = require "weft.shader.constant"
local expression = require "weft.shader.expression"
local lists = require "weft.shader.lists"
local meshes = require "weft.shader.meshes"
local place = require "weft.shader.place"
local statements = require "weft.shader.statements"

local uniforms = {}

---What every stage begins with.
uniforms.BUILT_IN = [[
layout(push_constant) uniform WeftPass { ivec2 weft_size; uvec3 weft_threads; };
uniform vec4 weft_mouse; uniform int weft_frame; uniform float weft_time, weft_delta, weft_headroom;
]]

local BUILT_IN_TYPES = {
  weft_size = "ivec2",
  weft_threads = "uvec3",
  weft_mouse = "vec4",
  weft_frame = "int",
  weft_time = "float",
  weft_delta = "float",
  weft_headroom = "float",
}

-- By the prefix of an image's type. These allow every operation, so an image that is unbound, or bound to
-- the wrong kind of format, still compiles and gets the better message from the graph.
local ANY_FORMAT = { [""] = "r32f", i = "r32i", u = "r32ui" }

---@class weft.glsl.Bindings
---@field images table<string, string>
---@field bound table<string, boolean>
---@field partly_bound table<string, boolean>
---@field first_defaults table<string, weft.glsl.Declarator> each name's first with a value, in any stage
---@field defaults table<string, number[]>
---@field warnings weft.core.Problem[]
---@field baked table<string, number[]>
---@field computed table<string, boolean> the names that the wrapper declares, and gives values
---@field declared table<string, boolean> so far in this stage

---Adds "lights" for "lights[0].color", since the whole variable is declared at once.
---@generic T
---@param names table<string, T>?
---@return table<string, T>
local function with_roots(names)
  local all, from = {}, {}
  for name, value in pairs(names or {}) do
    local root = name:match "^[^.[]*"
    if not from[root] or name < from[root] then
      all[root], from[root] = value, name
    end
  end
  return all
end

---@param node weft.glsl.Node
---@param declarator weft.glsl.Declarator
---@return string
local function type_of(node, declarator)
  return ((node.type .. declarator.array .. node.type_array):gsub("%s", ""))
end

---@param node weft.glsl.Node
---@param name string
---@param bindings weft.glsl.Bindings
---@return string
local function format_layout(node, name, bindings)
  local prefix = node.type:match "^([iu]?)image[123CB]"
  if not prefix or (node.before .. node.after):find "[(,]%s*rg?b?a?%d" then
    return ""
  end
  local format = bindings.images[name]
  local fits = format and (format:match "(u)i$" or format:match "i?$") == prefix
  local usual = node.type == "imageBuffer" and "rgba32f" or ANY_FORMAT[prefix]
  return ("layout(%s) "):format(fits and format or usual)
end

---@param declarator weft.glsl.Declarator
---@return number[]
local function evaluate(declarator)
  return expression.evaluate(declarator.value)
    or place.fail(
      declarator,
      "unsupported",
      'only some draws bind "%s", so its default must be made of numbers; bind it on the pass instead',
      declarator.name
    ) --[[@as number[] ]]
end

---Values that are not plain numbers may be made of each entry's own constants, and so differ unseen.
---@param declarator weft.glsl.Declarator
---@param first weft.glsl.Declarator
---@return boolean
local function has_same_default(declarator, first)
  local own, other = expression.evaluate(declarator.value), expression.evaluate(first.value)
  if own and other then
    for index = 1, math.max(#own, #other) do
      if own[index] ~= other[index] then
        return false
      end
    end
    return true
  end
  return declarator.file == first.file and declarator.line == first.line and declarator.value == first.value
end

---Entries share a uniform, so only one of their defaults can count.
---@param declarator weft.glsl.Declarator
---@param bindings weft.glsl.Bindings
local function warn_of_other_default(declarator, bindings)
  if not has_same_default(declarator, bindings.first_defaults[declarator.name]) then
    local message = 'this default is ignored, since "%s" is shared and has one already; rename it, or bind it'
    table.insert(bindings.warnings, place.warning(declarator, "shader", message, declarator.name))
  end
end

---@param unit weft.glsl.Unit
---@param node weft.glsl.Node
---@param declarator weft.glsl.Declarator
---@param bindings weft.glsl.Bindings
---@return string
local function declare(unit, node, declarator, bindings)
  local name = declarator.name
  local value = declarator.value or (bindings.first_defaults[name] or {}).value
  local array = declarator.array .. node.type_array
  if unit.tables and declarator.value and not bindings.bound[name] and not bindings.baked[name] then
    warn_of_other_default(declarator, bindings)
  end
  if
    BUILT_IN_TYPES[name]
    or bindings.computed[name]
    or (unit.home.webgl or unit.tables) and bindings.declared[name]
  then
    return ""
  elseif bindings.baked[name] then
    return ("%s %s%s = %s;"):format(
      node.type,
      name,
      array,
      constant(node.type, array, bindings.baked[name], declarator)
    )
  elseif unit.home.webgl and not value and not node.type:find "sampler" and not bindings.bound[name] then
    return ("%s %s%s;"):format(node.type, name, array)
  elseif value and not bindings.bound[name] and not bindings.partly_bound[name] then
    return ("%s %s%s =%s;"):format(node.type, name, array, value)
  elseif declarator.value and not bindings.bound[name] then
    bindings.defaults[name] = evaluate(declarator)
  end
  array = value and array:gsub("^%[%s*%]", statements.brackets_for(value)) or array
  local layout = format_layout(node, name, bindings)
  return ("%s%suniform %s%s %s%s;"):format(layout, node.before, node.after, node.type, name, array)
end

---One declaration for each declarator, each still on its own line.
---@param unit weft.glsl.Unit
---@param node weft.glsl.Node
---@param bindings weft.glsl.Bindings
---@return string
local function rewrite(unit, node, bindings)
  local parts = {}
  for i, declarator in ipairs(node.declarators) do
    parts[i] = declare(unit, node, declarator, bindings)
    bindings.declared[declarator.name] = true
    if unit.tables and parts[i] ~= "" then
      parts[i] = statements.SHARED .. place.directive(declarator.file, declarator.line) .. parts[i]
    elseif node.ending.line ~= node.line then
      parts[i] = place.directive(declarator.file, declarator.line) .. parts[i]
    end
  end
  local text = table.concat(parts, " ")
  local moved = text:find("\n", 1, true) or node.ending.file ~= node.file
  return moved and text .. place.directive(node.ending.file, node.ending.line) or text
end

---The compiler would crash on a uniform that is declared again with another type.
---@param unit weft.glsl.Unit
---@param first_defaults table<string, weft.glsl.Declarator> gains the unit's
local function survey(unit, first_defaults)
  local types = {}
  for _, uniform in ipairs(unit.uniforms) do
    for _, declarator in ipairs(uniform.node.declarators) do
      local name, type = declarator.name, type_of(uniform.node, declarator)
      local earlier = BUILT_IN_TYPES[name] or types[name] or type
      if earlier ~= type then
        place.fail(
          declarator,
          "shader",
          '"%s" is already declared, as %s; remove this or rename it',
          name,
          earlier
        )
      end
      types[name] = type
      first_defaults[name] = first_defaults[name] or declarator.value and declarator
    end
  end
end

---@param request weft.glsl.Request
---@param units weft.glsl.Unit[]
---@return fun(unit: weft.glsl.Unit): string text_of
---@return table<string, number[]> defaults filled in as `text_of` is called
---@return weft.core.Problem[] warnings likewise
function uniforms.rewriter(request, units)
  local bindings = {
    images = with_roots(request.images),
    bound = with_roots(request.bound),
    partly_bound = with_roots(request.partly_bound),
    first_defaults = {},
    declared = {},
    computed = request.meshes and request.meshes.gathered and meshes.COMPUTED or {},
    baked = request.baked or {},
    defaults = {},
    warnings = {},
  }
  for _, unit in ipairs(units) do
    survey(unit, bindings.first_defaults)
  end
  local length_ids = {}
  local function text_of(unit)
    local pieces = table.move(unit.pieces, 1, #unit.pieces, 1, {})
    bindings.declared = {}
    for _, uniform in ipairs(unit.uniforms) do
      pieces[uniform.piece] = rewrite(unit, uniform.node, bindings)
    end
    return lists.give_lengths(table.concat(pieces), unit.declarations, length_ids)
  end
  return text_of, bindings.defaults, bindings.warnings
end

return uniforms
