-- One filter's GLSL, made fit to stand beside others in a shader: its global names get a suffix, and what it
-- reads of the filters before it comes from variables.

local defines = require "weft.shader.defines"
local lexer = require "weft.shader.lexer"
local params = require "weft.base.params"
local uniforms = require "weft.shader.uniforms"

local text = {}

-- Builds take it out of messages again.
text.SUFFIX = "_weft_part"

-- What all filters see. Each gets its own copies, of these types.
text.SHARED = params.merge(uniforms.BUILT_IN_TYPES, { weft_pixel = "ivec2" })
text.SHARED.weft_threads = nil -- of compute passes

-- A shader may add an overload to one of these, and calls to the two could not then be told apart.
local BUILT_IN = lexer.set_of [[
  abs acos acosh all any asin asinh atan atanh ceil clamp cos cosh cross degrees determinant distance dot
  equal exp exp2 faceforward floor fma fract frexp greaterThan greaterThanEqual inverse inversesqrt isinf
  isnan ldexp length lessThan lessThanEqual log log2 matrixCompMult max min mix mod modf normalize not
  notEqual outerProduct pow radians reflect refract round roundEven sign sin sinh smoothstep sqrt step tan
  tanh transpose trunc layout
]]
local BUILT_IN_STARTS =
  { "texture", "texel", "pack", "unpack", "bit", "find", "floatBits", "intBits", "uintBits", "weft_", "gl_" }
local ENDS_NAME = lexer.set_of "( ; = , ["
local FILTERED = lexer.set_of "texture textureLod"

---@param name string
---@return boolean
local function is_built_in(name)
  for _, start in ipairs(BUILT_IN_STARTS) do
    if
      name:sub(1, #start) == start and name:find("^%u", #start + 1)
      or name == start
      or start:find "_$" and name:find(start, 1, true) == 1
    then
      return true
    end
  end
  return BUILT_IN[name] or false
end

---A declared name follows a type or a comma, outside any brackets and initialisers.
---@param tokens weft.glsl.Tokens
---@return table<string, true>? names nil if one cannot be renamed
local function globals_of(tokens)
  local names = {}
  for first, last in lexer.statements(tokens) do
    local at, head = first + 2, lexer.macro(tokens[first])
    if head then
      names[head:match "define%s*([%w_]+)"] = true
    end
    while at <= last and tokens[at] ~= "{" do
      if
        lexer.is_name(tokens[at])
        and ENDS_NAME[tokens[at + 2]]
        and not tokens[at]:find "^[iubd]?vec%d$"
        and not tokens[at]:find "^float$"
        and not tokens[at]:find "^u?int$"
        and not tokens[at]:find "^mat%d"
      then
        names[tokens[at]] = true
      end
      at = tokens[at] == "=" and lexer.skip_to(tokens, at, ",;")
        or (tokens[at] == "(" or tokens[at] == "[") and lexer.skip_to(tokens, at + 2, ")]")
        or at + 2
    end
    if tokens[at] == "{" and at <= last and tokens[at - 2] ~= ")" then
      return nil
    end
  end
  for name in pairs(names) do
    if is_built_in(name) then
      return nil
    end
  end
  return names
end

---@param code string
---@param names table<string, true>
---@param suffix string
---@return string
local function renamed(code, names, suffix)
  return (
    code:gsub("([^\n]*)\n", function(line)
      return not line:find "^%s*#%s*line"
          and line:gsub("(%.?%s*)%f[%w_]([%w_]+)", function(before, word)
            return names[word] and not before:find "^%." and before .. word .. suffix or nil
          end) .. "\n"
        or nil
    end)
  )
end

---@param tokens weft.glsl.Tokens
---@param variables table<string, integer>
---@param loosely? boolean
---@return boolean whether every use of those samplers could be replaced
local function read_variables(tokens, variables, loosely)
  local depth = 0
  for at = 2, #tokens, 2 do
    local word, call = tokens[at], tokens[at - 2] == "(" and tokens[at - 4]
    depth = depth + (word == "{" and 1 or word == "}" and -1 or 0)
    for name in pairs(word:find "^#" and variables or {}) do
      if word:find("%f[%w_]" .. name .. "%f[^%w_]") then
        return false
      end
    end
    if variables[word] and depth > 0 and tokens[at - 2] ~= "." then
      local own = call == "texelFetch"
        and (loosely or tokens[at + 4] == "weft_pixel" and tokens[at + 6] == ",")
      if not (own or call == "textureSize" or loosely and FILTERED[call]) then
        return false
      end
      for inner = at - 2, lexer.skip_to(tokens, at, ")"), 2 do
        tokens[inner] = ""
      end
      tokens[at - 4] = call == "textureSize" and "weft_size" or "weft_read_" .. word
    end
  end
  return true
end

---@class weft.FusedText
---@field suffix string
---@field defines? table
---@field variables table<string, integer> the samplers that become `weft_read_NAME`, with the suffix
---@field loosely? boolean a read is taken to give the pixel's own value, whatever place it names

---@param unit weft.glsl.Unit
---@param how weft.FusedText
---@return string? code nil if this shader cannot be treated so
function text.isolate(unit, how)
  local code = select(2, defines(how.defines or {}, unit.origin)) .. table.concat(unit.pieces) .. "\n"
  if
    unit.webgl
    or unit.spirv
    or unit.tables
    or unit.version
    or unit.extensions[1]
    or unit.hidden_braces
    or code:find("##", 1, true)
  then
    return nil
  end
  local tokens = lexer.split(code)
  local names = globals_of(tokens)
  if not (names and names.shade and read_variables(tokens, how.variables, how.loosely)) then
    return nil
  end
  for name in pairs(text.SHARED) do
    names[name] = true
  end
  for name in pairs(how.variables) do
    names["weft_read_" .. name] = true
  end
  return renamed(table.concat(tokens), names, how.suffix)
end

return text
