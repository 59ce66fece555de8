-- Every shader is compiled as GLSL 4.60. This keeps the words of an old one working: those that GLSL has
-- dropped since get their successors, and those that it has claimed since get aliases.
local lexer = require "weft.shader.lexer"
local overloads = require "weft.shader.overloads"
local place = require "weft.shader.place"
local statements = require "weft.shader.statements"

local is_basic, set_of = lexer.is_basic_type, lexer.set_of

local legacy = {}

local CLAIMED = set_of [[
  sample sampler samplerShadow patch precise buffer shared subroutine coherent volatile restrict readonly
  writeonly filter input output common partition active resource superp noperspective half fixed long short
  image1D image2D image3D imageCube imageBuffer textureBuffer subpassInput atomic_uint dvec2 dvec3 dvec4
  smooth flat centroid layout case texture1D texture2D texture3D textureCube texture2DRect texture2DArray
]]

-- Types by the version that brought them. From then on, a parameter with no name would pass for a variable.
local TYPES_SINCE = {}
for version, names in pairs {
  [120] = "mat2x2 mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4",
  [130] = "uint uvec2 uvec3 uvec4",
  [400] = "dmat2 dmat3 dmat4",
} do
  for name in names:gmatch "%S+" do
    TYPES_SINCE[name] = version
  end
end

local SUCCESSORS = { attribute = "in", gl_FragDepthEXT = "gl_FragDepth", gl_FragColor = "weft_frag_color" }
for successor, names in pairs {
  texture = "texture2D texture3D textureCube texture2DArray shadow2DEXT",
  textureProj = "texture2DProj texture3DProj shadow2DProjEXT",
  textureLod = [[texture2DLod texture3DLod textureCubeLod texture2DArrayLod
    texture2DLodEXT textureCubeLodEXT]],
  textureProjLod = "texture2DProjLod texture3DProjLod texture2DProjLodEXT",
  textureGrad = "texture2DGradEXT textureCubeGradEXT texture2DGradARB textureCubeGradARB",
  textureProjGrad = "texture2DProjGradEXT texture2DProjGradARB",
} do
  for name in names:gmatch "%S+" do
    SUCCESSORS[name] = successor
  end
end

-- A variable of one of these names would hide the successor of a function that the shader calls.
local SAMPLING = set_of "texture textureProj textureLod textureProjLod textureGrad textureProjGrad"

-- These have no successor, since they gave a comparison's result as a grey.
local SHADOWS = {
  shadow2D = "(sampler2DShadow s, vec3 p) { return vec4(vec3(texture(s, p)), 1); }",
  shadow2DProj = "(sampler2DShadow s, vec4 p) { return vec4(vec3(textureProj(s, p)), 1); }",
  shadow2DLod = "(sampler2DShadow s, vec3 p, float l) { return vec4(vec3(textureLod(s, p, l)), 1); }",
}

local MOST_OUTPUTS = 8

---@param word string
---@param home weft.glsl.Home
---@return boolean
local function is_claimed(word, home)
  return CLAIMED[word] or home.version < (TYPES_SINCE[word] or 0)
end

---What the shader makes of the words that have changed.
---@class weft.glsl.Usage
---@field structs table<string, true>
---@field variables table<string, true> or members
---@field functions table<string, table<string, true>> the signatures that it defines
---@field shadows table<string, true> those of SHADOWS that it names

local STARTS_DECLARATOR = set_of "; , = [ )"

---After a comma, a later type's name may be that type, as a parameter with no name or an array's constructor.
---@param tokens weft.glsl.Tokens
---@param at integer
---@return boolean
local function may_be_type(tokens, at)
  return TYPES_SINCE[tokens[at]] ~= nil and tokens[at + 2] ~= "=" and tokens[at + 2] ~= ";"
end

---Notes a word if it is declared here. After a comma it may be a further declarator, or only an argument; but
---then it is a variable too.
---@param usage weft.glsl.Usage
---@param tokens weft.glsl.Tokens
---@param at integer
local function note_declaration(usage, tokens, at)
  local before, word, after = tokens[at - 2], tokens[at], tokens[at + 2]
  local follows_type = is_basic(before)
    or usage.structs[before]
    or before == "void"
    or before == "]"
    or before:find "^[iu]?sampler[123C]"
  if follows_type and after == "(" then
    usage.functions[word] = usage.functions[word] or {}
    usage.functions[word][overloads.signature_at(tokens, at + 2)] = true
  elseif
    (follows_type or before == "," and not may_be_type(tokens, at))
    and STARTS_DECLARATOR[after]
    and not word:find "^gl_"
  then
    usage.variables[word] = true
  end
end

---@param tokens weft.glsl.Tokens
---@param home weft.glsl.Home
---@return weft.glsl.Usage
local function survey(tokens, home)
  local usage = { structs = {}, variables = {}, functions = {}, shadows = {} }
  for at = 4, #tokens - 1, 2 do
    local word = tokens[at]
    if tokens[at - 2] == "struct" then
      usage.structs[word] = true
    elseif SHADOWS[word] then
      usage.shadows[word] = true
      note_declaration(usage, tokens, at)
    elseif is_claimed(word, home) or SUCCESSORS[word] or overloads.may_clash(word) then
      note_declaration(usage, tokens, at)
    end
  end
  return usage
end

---The functions of the shader's own that need an alias, and those that Weft has to define for it.
---@param usage weft.glsl.Usage
---@param home weft.glsl.Home
---@return table<string, true?>
---@return string
local function own_functions(usage, home)
  local aliased, texts = {}, {}
  for name, own in pairs(usage.functions) do
    local prelude = overloads.prelude(name, own, home, lexer.alias(name))
    local is_overload = SUCCESSORS[name] and overloads.only_adds_to(SUCCESSORS[name], own)
    aliased[name] = (prelude or is_claimed(name, home) or SUCCESSORS[name]) and not is_overload or nil
    texts[#texts + 1] = prelude
  end
  for name in pairs(usage.shadows) do
    if not usage.functions[name] and not usage.variables[name] then
      table.insert(texts, "vec4 " .. name .. SHADOWS[name])
    end
  end
  table.sort(texts)
  return aliased, table.concat(texts)
end

---@param index integer
---@return string
local function output_name(index)
  return "weft_frag_color" .. (index > 0 and index or "")
end

---Makes an element of gl_FragData an output of its own.
---@param tokens weft.glsl.Tokens
---@param at integer
---@return integer index
local function adopt_element(tokens, at)
  local index = tokens[at + 2] == "[" and tokens[at + 6] == "]" and math.tointeger(tonumber(tokens[at + 4]))
  if not index or index < 0 or index >= MOST_OUTPUTS then
    local whole = { tokens = tokens, first = 0, line = 1 }
    local where = statements.place_of(whole --[[@as weft.glsl.Statement]], at)
    local message =
      "Weft counts a shader's outputs by their indices; index gl_FragData with a number below %d"
    place.fail(where, "unsupported", message, MOST_OUTPUTS)
  end
  tokens[at] = output_name(index --[[@as integer]])
  for rest = at + 2, at + 6, 2 do
    tokens[rest] = ""
  end
  return index --[[@as integer]]
end

---The outputs that an old fragment shader writes without declaring them.
---@param tokens weft.glsl.Tokens
---@return string declarations
local function adopt_outputs(tokens)
  local last = -1
  for at = 2, #tokens - 1, 2 do
    if tokens[at] == "gl_FragColor" then
      last = math.max(last, 0)
    elseif tokens[at] == "gl_FragData" then
      last = math.max(last, adopt_element(tokens, at))
    end
  end
  local lines = {}
  for index = 0, last do
    table.insert(lines, ("out vec4 %s;"):format(output_name(index)))
  end
  return table.concat(lines)
end

---A fragment shader had to repeat that a varying is invariant, and may no longer. That was a qualifier, or a
---statement of its own.
---@param tokens weft.glsl.Tokens
local function drop_invariance(tokens)
  for at = 2, #tokens - 1, 2 do
    if tokens[at] == "invariant" then
      local is_statement = tokens[at + 4] == ";" or tokens[at + 4] == ","
      local last = is_statement and lexer.skip_to(tokens, at, ";") or at
      for dropped = at, math.min(last, #tokens - 1), 2 do
        tokens[dropped] = ""
      end
    end
  end
end

---Changes the tokens, and returns what has to stand before them.
---@param tokens weft.glsl.Tokens
---@param home weft.glsl.Home
---@param stage string
---@return string
function legacy.adapt(tokens, home, stage)
  local usage = survey(tokens, home)
  local aliased, prelude = own_functions(usage, home)
  local outputs = ""
  if stage == "fragment" then
    outputs = adopt_outputs(tokens)
    drop_invariance(tokens)
  end
  for at = 2, #tokens - 1, 2 do
    local word, after = tokens[at], tokens[at + 2]
    -- As a keyword it is followed by a name, and as a built-in function by a bracket.
    local is_variable = usage.variables[word] and not lexer.is_name(after) and after ~= "("
    local claimed = is_claimed(word, home)
    if aliased[word] and after == "(" or claimed and usage.structs[word] then
      tokens[at] = lexer.alias(word)
    elseif is_variable and (claimed or SAMPLING[word]) then
      tokens[at] = lexer.alias(word)
    elseif word == "VULKAN" then
      -- Preprocessing has left it, so it is the shader's own; but the compile would define it again.
      tokens[at] = lexer.alias(word)
    elseif word == "varying" then
      tokens[at] = stage == "vertex" and "out" or "in"
    elseif SUCCESSORS[word] and not is_variable and (stage == "fragment" or not word:find "^gl_") then
      tokens[at] = SUCCESSORS[word]
    end
  end
  return outputs .. prelude
end

---Release 0.1 bound a uniform with one of the claimed names under another, which still serves.
---@param name string
---@return string? declared the name that this one stands for
function legacy.formerly_bound(name)
  local word = name:match "^(.*)_weft$" or name:match "^weft_(.*)$"
  return (CLAIMED[word] or word == "texture") and word or nil
end

return legacy
