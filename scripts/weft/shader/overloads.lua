-- An old shader may define a function that GLSL has built in, which 4.60 refuses. So it gets an alias.
local lexer = require "weft.shader.lexer"
local params = require "weft.base.params"
local types_between = require("weft.shader.signature").types_between

local set_of = lexer.set_of

local overloads = {}

-- Each starts with its scalar, unless it names one.
local FLOATS = { "float", "vec2", "vec3", "vec4" }
local INTS = { "int", "ivec2", "ivec3", "ivec4" }
local UINTS = { "uint", "uvec2", "uvec3", "uvec4" }
local SQUARES = { scalar = "float", "mat2", "mat3", "mat4" }

-- Built-in functions by their parameters and result. T is any type of a family, and s that family's scalar.
local FORMS = {}
for forms, names in pairs {
  ["T:T"] = [[round roundEven trunc sign abs floor ceil fract sin cos tan asin acos sinh cosh tanh asinh acosh
    atanh exp log exp2 log2 sqrt inversesqrt normalize radians degrees inverse transpose]],
  ["T:s"] = "length determinant",
  ["TT:s"] = "distance dot",
  ["T:T TT:T"] = "atan",
  ["TT:T"] = "pow reflect cross",
  ["TT:T Ts:T"] = "mod min max",
  ["TT:T sT:T"] = "step",
  ["TTT:T"] = "fma faceforward",
  ["TTs:T"] = "refract",
  ["TTT:T TTs:T"] = "mix",
  ["TTT:T Tss:T"] = "clamp",
  ["TTT:T ssT:T"] = "smoothstep",
} do
  for name in names:gmatch "%S+" do
    FORMS[name] = forms
  end
end

-- The others take only floats.
local FAMILIES = {
  abs = { FLOATS, INTS },
  sign = { FLOATS, INTS },
  min = { FLOATS, INTS, UINTS },
  max = { FLOATS, INTS, UINTS },
  clamp = { FLOATS, INTS, UINTS },
  cross = { { "vec3" } },
  inverse = { SQUARES },
  transpose = { SQUARES },
  determinant = { SQUARES },
}

-- Results by parameter, for forms that no family describes.
local OTHER_FORMS = {
  transpose = {
    mat2x3 = "mat3x2",
    mat2x4 = "mat4x2",
    mat3x2 = "mat2x3",
    mat3x4 = "mat4x3",
    mat4x2 = "mat2x4",
    mat4x3 = "mat3x4",
  },
}

-- A shader that defines one of these does not know the built-in one.
local REPLACED = set_of [[
  outerProduct modf frexp ldexp isnan isinf noise1 noise2 noise3 noise4
  bitCount findMSB findLSB bitfieldExtract bitfieldInsert bitfieldReverse uaddCarry usubBorrow umulExtended
  imulExtended floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat
  packUnorm4x8 unpackUnorm4x8 packSnorm4x8 unpackSnorm4x8 packUnorm2x16 unpackUnorm2x16
  packSnorm2x16 unpackSnorm2x16 packHalf2x16 unpackHalf2x16
  dFdxFine dFdyFine fwidthFine dFdxCoarse dFdyCoarse fwidthCoarse textureGather textureQueryLod barrier
]]

-- The same, in a shader from before 1.30, if its own takes a sampler as the built-in one does. A later one
-- shows it by defining the plainest form, of which these are the parameters.
local REPLACED_AT_FIRST = {
  texture = "sampler2D,vec2",
  textureProj = "sampler2D,vec4",
  textureLod = "sampler2D,vec2,float",
  textureProjLod = "sampler2D,vec4,float",
  textureGrad = "sampler2D,vec2,vec2,vec2",
  textureProjGrad = "sampler2D,vec4,vec2,vec2",
  textureOffset = "sampler2D,vec2,ivec2",
  textureSize = "sampler2D,int",
  texelFetch = "sampler2D,ivec2,int",
}

---A struct or an array is "other", since no built-in form has one.
---@param tokens weft.glsl.Tokens
---@param first integer of a parameter
---@param last integer
---@return string? nil for `void`
local function parameter_type(tokens, first, last)
  local type = tokens[first] ~= "void" and "other" or nil
  for at = first, last, 2 do
    if tokens[at] == "[" then
      return "other"
    elseif type == "other" and (lexer.is_basic_type(tokens[at]) or tokens[at]:find "^sampler[123CB]") then
      type = tokens[at]
    end
  end
  return type
end

---The types of a function's parameters, as "vec2,float".
---@param tokens weft.glsl.Tokens
---@param open integer
---@return string
function overloads.signature_at(tokens, open)
  local types = types_between(tokens, open, lexer.skip_to(tokens, open + 2, "()"), parameter_type)
  return (table.concat(types, ","):gsub("mat(%d)x%1", "mat%1"))
end

---@param name string
---@return boolean
function overloads.may_clash(name)
  return (FORMS[name] or REPLACED[name] or REPLACED_AT_FIRST[name]) ~= nil
end

---@param name string
---@return table<string, string> results by the types of the parameters, as "vec2,float"
local function built_in_forms(name)
  local results = params.merge(OTHER_FORMS[name] or {})
  for parameters, result in FORMS[name]:gmatch "(%a+):(%a)" do
    for _, family in ipairs(FAMILIES[name] or { FLOATS }) do
      for _, generic in ipairs(family) do
        local types = { T = generic, s = family.scalar or family[1] }
        results[parameters:gsub(".", "%0,"):sub(1, -2):gsub("%a", types)] = types[result]
      end
    end
  end
  return results
end

---@param name string
---@param alias string
---@param signature string
---@param result string
---@return string definition of the alias, which calls the built-in function
local function forwarder(name, alias, signature, result)
  local declared, passed = {}, {}
  for type in signature:gmatch "%w+" do
    table.insert(passed, "p" .. #passed)
    table.insert(declared, type .. " " .. passed[#passed])
  end
  local head = ("%s %s(%s)"):format(result, alias, table.concat(declared, ","))
  return ("%s{return %s(%s);}"):format(head, name, table.concat(passed, ","))
end

---@param name string
---@param own table<string, true>
---@param alias string
---@return string? nil if it only adds forms, and so needs no alias
local function forwarders(name, own, alias)
  local texts, clashes = {}, false
  for signature, result in pairs(built_in_forms(name)) do
    if own[signature] then
      clashes = true
    else
      table.insert(texts, forwarder(name, alias, signature, result))
    end
  end
  table.sort(texts)
  return clashes and table.concat(texts) or nil
end

---@param own table<string, true>
---@return boolean
local function takes_sampler(own)
  for signature in pairs(own) do
    if signature:find "^sampler" then
      return true
    end
  end
  return false
end

-- What follows the sampler and the coordinates, in each built-in form of these.
local SAMPLING_TAILS = {
  texture = { "^$", "^,float$" },
  textureProj = { "^$", "^,float$" },
  textureLod = { "^,float$" },
  textureProjLod = { "^,float$" },
  textureGrad = { "^,vec%d,vec%d$" },
  textureProjGrad = { "^,vec%d,vec%d$" },
}

---Whether a shader's own function, such as a texture2D, only adds forms to this built-in one that samples.
---@param name string
---@param own table<string, true> as for overloads.prelude
---@return boolean
function overloads.only_adds_to(name, own)
  for signature in pairs(own) do
    local tail = signature:match "^sampler%w+,vec%d(.*)"
    for _, pattern in ipairs(tail and SAMPLING_TAILS[name] or {}) do
      if tail:find(pattern) then
        return false
      end
    end
  end
  return SAMPLING_TAILS[name] ~= nil
end

---What has to stand before a shader whose function of this name goes by its alias: the forms that it does not
---define itself, which lead on to the built-in ones.
---@param name string
---@param own table<string, true> the types of the parameters in each of its definitions, as "vec2,float"
---@param home weft.glsl.Home
---@param alias string
---@return string? nil if it needs no alias
function overloads.prelude(name, own, home, alias)
  if FORMS[name] then
    return forwarders(name, own, alias)
  end
  -- From 1.30 on, a shader that adds a form to one of these may call the others too.
  local is_early = home.version < 130
  local is_replaced = REPLACED[name] and (is_early or home.webgl)
    or REPLACED_AT_FIRST[name] and (is_early and takes_sampler(own) or own[REPLACED_AT_FIRST[name]])
  return is_replaced and "" or nil
end

return overloads
