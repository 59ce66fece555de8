-- Every shader is compiled as GLSL 4.60. This keeps the words of an old one working: those that GLSL has
-- dropped since get their successors, and those that it has claimed since get aliases.
local lexer = require "weft.shader.lexer"

local is_basic, set_of = lexer.is_basic_type, lexer.set_of

local legacy = {}

local CLAIMED = set_of [[
  sample sampler samplerShadow patch precise buffer shared subroutine coherent volatile restrict readonly
  writeonly filter input output common partition active resource superp noperspective half fixed long short
  image1D image2D image3D imageCube imageBuffer textureBuffer subpassInput atomic_uint dvec2 dvec3 dvec4
  smooth flat centroid layout case texture1D texture2D texture3D textureCube texture2DRect texture2DArray
]]

local SUCCESSORS = { attribute = "in", gl_FragDepthEXT = "gl_FragDepth", gl_FragColor = "weft_frag_color" }
for successor, names in pairs {
  texture = "texture2D texture3D textureCube texture2DArray",
  textureProj = "texture2DProj texture3DProj",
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

-- Built-in functions by their parameters and result. T is any of GENERIC, and f a float.
local GENERIC = { "float", "vec2", "vec3", "vec4" }
local FORMS = {}
for forms, names in pairs {
  ["T:T"] = [[round roundEven trunc sign abs floor ceil fract sin cos tan asin acos sinh cosh tanh asinh acosh
    atanh exp log exp2 log2 sqrt inversesqrt normalize radians degrees]],
  ["T:f"] = "length",
  ["TT:f"] = "distance dot",
  ["T:T TT:T"] = "atan",
  ["TT:T"] = "pow reflect",
  ["TT:T Tf:T"] = "mod min max",
  ["TT:T fT:T"] = "step",
  ["TTT:T"] = "fma faceforward",
  ["TTf:T"] = "refract",
  ["TTT:T TTf:T"] = "mix",
  ["TTT:T Tff:T"] = "clamp",
  ["TTT:T ffT:T"] = "smoothstep",
} do
  for name in names:gmatch "%S+" do
    FORMS[name] = forms
  end
end

-- A shader that defines one of these does not know the built-in one.
local REPLACED = set_of [[
  inverse transpose determinant outerProduct cross modf frexp ldexp isnan isinf noise1 noise2 noise3 noise4
  bitCount findMSB findLSB bitfieldExtract bitfieldInsert bitfieldReverse uaddCarry usubBorrow umulExtended
  imulExtended packUnorm4x8 unpackUnorm4x8 packSnorm4x8 unpackSnorm4x8 textureGather barrier
]]

-- The same, in a shader from before 1.30.
local REPLACED_AT_FIRST = set_of [[
  texture textureProj textureLod textureProjLod textureGrad textureProjGrad textureOffset
  textureSize texelFetch
]]

---The types of a function's parameters, as "vec2,float".
---@param tokens weft.glsl.Tokens
---@param open integer
---@return string
local function signature_at(tokens, open)
  local types = {}
  for at = open + 2, lexer.skip_to(tokens, open + 2, "()") - 2, 2 do
    types[#types + 1] = (is_basic(tokens[at]) or tokens[at]:find "^sampler") and tokens[at] or nil
  end
  return table.concat(types, ",")
end

---Functions that lead from the alias to the built-in, for each form that the shader does not define itself.
---@param name string
---@param own table<string, true> signatures
---@return string? nil if it only adds forms, and so needs no alias
local function forwarders(name, own)
  local texts, done, clashes = {}, {}, false
  for parameters, result in (FORMS[name] or ""):gmatch "(%a+):(%a)" do
    for _, generic in ipairs(GENERIC) do
      local types, declared, passed = {}, {}, {}
      for index = 1, #parameters do
        types[index] = parameters:sub(index, index) == "T" and generic or "float"
        passed[index] = "p" .. index
        declared[index] = types[index] .. " p" .. index
      end
      local signature = table.concat(types, ",")
      if not own[signature] and not done[signature] then
        local type = result == "T" and generic or "float"
        local head = ("%s %s(%s)"):format(type, lexer.alias(name), table.concat(declared, ","))
        texts[#texts + 1] = ("%s{return %s(%s);}"):format(head, name, table.concat(passed, ","))
      end
      done[signature] = true
      clashes = clashes or own[signature]
    end
  end
  return clashes and table.concat(texts) or nil
end

---What the shader makes of the words that have changed.
---@class weft.glsl.Usage
---@field structs table<string, true>
---@field variables table<string, true> or members
---@field functions table<string, table<string, true>> the signatures that it defines

local STARTS_DECLARATOR = set_of "; , = [ )"

---@param tokens weft.glsl.Tokens
---@return weft.glsl.Usage
local function survey(tokens)
  local usage = { structs = {}, variables = {}, functions = {} }
  for at = 4, #tokens - 1, 2 do
    local before, word, after = tokens[at - 2], tokens[at], tokens[at + 2]
    if before == "struct" then
      usage.structs[word] = true
    elseif
      CLAIMED[word]
      or SAMPLING[word]
      or SUCCESSORS[word]
      or FORMS[word]
      or REPLACED[word]
      or REPLACED_AT_FIRST[word]
    then
      local follows_type = is_basic(before)
        or usage.structs[before]
        or before == "void"
        or before == "]"
        or before:find "^[iu]?sampler[123C]"
      if follows_type and after == "(" then
        usage.functions[word] = usage.functions[word] or {}
        usage.functions[word][signature_at(tokens, at + 2)] = true
      elseif follows_type and STARTS_DECLARATOR[after] or before == "," and STARTS_DECLARATOR[after] then
        usage.variables[word] = true
      end
    end
  end
  return usage
end

---The functions of the shader's own that need an alias, and the forwarders that go with them.
---@param usage weft.glsl.Usage
---@param home weft.glsl.Home
---@return table<string, true>
---@return string
local function own_functions(usage, home)
  local aliased, texts = {}, {}
  for name, own in pairs(usage.functions) do
    local forwarding = forwarders(name, own)
    local is_first = REPLACED_AT_FIRST[name]
      and (home.version < 130 or name == "texture" and own["sampler2D,vec2"])
    -- From 1.30 on, a shader that adds a form to one of these may call the others too.
    local is_replaced = REPLACED[name] and (home.webgl or home.version < 130)
    aliased[name] = (forwarding or is_replaced or is_first or CLAIMED[name] or SUCCESSORS[name]) and true
      or nil
    texts[#texts + 1] = forwarding
  end
  table.sort(texts)
  return aliased, table.concat(texts)
end

---The outputs that an old fragment shader writes without declaring them.
---@param tokens weft.glsl.Tokens
---@return string declarations
local function adopt_outputs(tokens)
  local count, has_color = 0, false
  for at = 2, #tokens - 1, 2 do
    has_color = has_color or tokens[at] == "gl_FragColor"
    if tokens[at] == "gl_FragData" and tokens[at + 2] == "[" and tokens[at + 6] == "]" then
      local index = math.tointeger(tonumber(tokens[at + 4]))
      if index then
        count = math.max(count, index + 1)
        tokens[at] = "weft_frag_color" .. (index > 0 and index or "")
        tokens[at + 2], tokens[at + 4], tokens[at + 6] = "", "", ""
      end
    end
  end
  local lines = {}
  for index = 0, math.min(math.max(count, has_color and 1 or 0), 9) - 1 do
    lines[index + 1] = ("out vec4 weft_frag_color%s;"):format(index > 0 and index or "")
  end
  return table.concat(lines)
end

---Changes the tokens, and returns what has to stand before them.
---@param tokens weft.glsl.Tokens
---@param home weft.glsl.Home
---@param stage string
---@return string
function legacy.adapt(tokens, home, stage)
  local usage = survey(tokens)
  local aliased, prelude = own_functions(usage, home)
  local outputs = stage == "fragment" and adopt_outputs(tokens) or ""
  for at = 2, #tokens - 1, 2 do
    local word, after = tokens[at], tokens[at + 2]
    -- As a keyword it is followed by a name, and as a built-in function by a bracket.
    local is_variable = usage.variables[word] and not lexer.is_name(after) and after ~= "("
    if aliased[word] and after == "(" or CLAIMED[word] and usage.structs[word] then
      tokens[at] = lexer.alias(word)
    elseif is_variable and (CLAIMED[word] or SAMPLING[word]) then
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
