-- Puts one stage together: Weft's own declarations, the user's text as 4.60 has to see it, and the wrapper.

local drop_uncalled = require "weft.shader.uncalled"
local is_browser = require("weft.shader.home").is_browser
local legacy = require "weft.shader.legacy"
local lexer = require "weft.shader.lexer"
local params = require "weft.base.params"
local place = require "weft.shader.place"
local statements = require "weft.shader.statements"
local tables = require "weft.shader.tables"
local uniforms = require "weft.shader.uniforms"
local webgl = require "weft.shader.webgl"

local SIGNATURES = { main = "void main()", shade = "vec4 shade(vec2 uv)" }

---@param text string
---@param word string
---@return boolean
local function has_function(text, word)
  local from, to = text:find(word, 1, true)
  while from and to do
    if text:find("^%s*%(", to + 1) and (from == 1 or not text:find("^[%w_]", from - 1)) then
      return true
    end
    from, to = text:find(word, to + 1, true)
  end
  return false
end

---@param text string
---@return boolean
local function has_unclosed_brace(text)
  local depth = 0
  local open, close = text:find("{", 1, true), text:find("}", 1, true)
  while open or close do
    if open and open < (close or math.huge) then
      depth = depth + 1
      open = text:find("{", open + 1, true)
    else
      depth = math.max(depth - 1, 0)
      close = text:find("}", close + 1, true)
    end
  end
  return depth > 0
end

---@param unit weft.glsl.Unit
---@param entry string
local function refuse_without_entry(unit, entry)
  local other_way = has_function(unit.code, "main") and ", or give its main to g:render or g:compute" or ""
  if unit.entry then
    place.fail(unit.origin, "shader", 'this shader has no function "%s"; check its `entry`', unit.entry)
  end
  place.fail(unit.origin, "shader", "this shader has no %s; add %s%s", entry, SIGNATURES[entry], other_way)
end

-- The compiler would only call a missing one a syntax error.
local INCLUDED_TYPES = { { "WeftCamera", "camera" }, { "WeftPart", "mesh" }, { "WeftFactors", "mesh" } }

---@param unit weft.glsl.Unit
local function refuse_without_include(unit)
  for _, row in ipairs(INCLUDED_TYPES) do
    local name, file = row[1], row[2]
    if lexer.mentions(unit.code, name) and not unit.code:find(name .. "%s*{") then
      place.fail(
        unit.origin,
        "shader",
        'this shader uses %s, so it needs #include "weft/%s.glsl"',
        name,
        file
      )
    end
  end
end

---@param unit weft.glsl.Unit
---@return boolean
local function pushes(unit)
  return lexer.mentions(unit.code, "push_constant")
end

---GLSL allows one block of push constants, which is WeftPass. The user's becomes a uniform block with the
---same layout.
---@param text string
---@return string
local function without_push_constants(text)
  return (
    text:gsub("%f[%w_]layout%s*%b()", function(layout)
      local has_own = layout:find "%f[%w_]scalar%f[^%w_]" or layout:find "%f[%w_]std140%f[^%w_]"
      return (layout:gsub("%f[%w_]push_constant%f[^%w_]", has_own and "set = 0" or "std430"))
    end)
  )
end

---An old shader's extensions are mostly part of 4.60, where the compiler may not know their names.
---@param unit weft.glsl.Unit
---@return string
local function header_of(unit)
  local extensions = unit.home.webgl and "" or table.concat(unit.extensions)
  return table.concat {
    "#version 460\n",
    (unit.home.webgl or unit.home.es or unit.tables) and "#extension GL_EXT_null_initializer : enable\n"
      or "",
    pushes(unit) and "#extension GL_EXT_scalar_block_layout : enable\n" or "",
    unit.home.old and extensions:gsub(":require", ":enable") or extensions,
  }
end

---@param wrapper weft.glsl.Wrapper
---@param text string
---@return string prelude
---@return string text
local function modernize(wrapper, text)
  local home, prelude = wrapper.unit.home, ""
  if home.old then
    local tokens = lexer.split(text)
    prelude = legacy.adapt(tokens, home, wrapper.stage)
    -- A browser has no specialization constants, and an array sized by one can have no initialiser.
    if home.webgl or is_browser(home) and not lexer.mentions(text, "constant_id") then
      webgl.zero_variables(tokens)
    end
    text = table.concat(tokens)
  end
  if wrapper.stage == "vertex" then
    text = text:gsub("%f[%w_]gl_VertexID%f[^%w_]", "gl_VertexIndex")
    text = text:gsub("%f[%w_]gl_InstanceID%f[^%w_]", "gl_InstanceIndex")
  end
  if pushes(wrapper.unit) then
    text = without_push_constants(text)
  end
  if wrapper.stands_in_for then
    text = text:gsub("%f[%w_]" .. wrapper.stands_in_for .. "%f[^%w_]", lexer.alias(wrapper.stands_in_for))
  end
  if wrapper.after and has_function(text, "main") then
    text = text:gsub("%f[%w_]main(%s*%()", lexer.alias "main" .. "%1")
  end
  return prelude, text
end

---The same wrapper, calling the function that the pass names in place of the usual one.
---@param wrapper weft.glsl.Wrapper
---@return weft.glsl.Wrapper
local function with_entry(wrapper)
  local entry, own_main = wrapper.unit.entry, lexer.alias "main"
  if not entry or entry == wrapper.entry then
    return wrapper
  end
  local after = wrapper.after or ("void main() { %s(); }"):format(own_main)
  local usual = wrapper.entry == "main" and own_main or wrapper.entry
  after = after:gsub(usual .. "%(", (entry == "main" and own_main or entry) .. "(")
  return params.merge(wrapper, { entry = entry, after = after })
end

---@param wrapper weft.glsl.Wrapper with a unit of GLSL
---@param text string that unit's, with its uniforms rewritten
---@return weft.glsl.Module[] the one with main first
local function assemble(wrapper, text)
  wrapper = with_entry(wrapper)
  local unit = wrapper.unit --[[@as weft.glsl.Unit]]
  if not has_function(unit.code, wrapper.entry) then
    refuse_without_entry(unit, wrapper.entry --[[@as string]])
  end
  refuse_without_include(unit)
  local start = place.directive(unit.origin.file, unit.origin.line)
  local caller = unit.shade and place.directive(unit.shade.file, unit.shade.line) or start
  local prelude, modern = modernize(wrapper, text)
  local is_whole = not has_unclosed_brace(unit.code)
  if is_whole and wrapper.stage ~= "fragment" then
    modern = drop_uncalled(wrapper, modern)
  end
  -- After an unclosed brace, the compiler would blame Weft's text and not the early end of the user's.
  local after = wrapper.after and is_whole and caller .. wrapper.after or ""
  local before = start .. uniforms.BUILT_IN .. (wrapper.before or "") .. prelude
  if unit.tables then
    return tables.modules(unit, header_of(unit), before .. modern .. statements.entry_mark(0) .. after)
  end
  return { { glsl = header_of(unit) .. before .. modern .. after, symbols = {} } }
end

return assemble
