-- `#pragma webgl`: the leniency of WebGL and old OpenGL. Variables start at zero, words that GLSL has
-- reserved since are free, and a shader may have its own version of a built-in function.
local lexer = require "weft.shader.lexer"
local place = require "weft.shader.place"

local is_name, set_of, skip_to = lexer.is_name, lexer.set_of, lexer.skip_to

local webgl = {}

-- Its tokens take a hundred times as much.
local MAX_BYTES = 2 << 20

local RESERVED = set_of [[
  sample sampler samplerShadow patch precise buffer shared subroutine coherent volatile restrict readonly
  writeonly filter input output common partition active resource superp noperspective half fixed long short
  image1D image2D image3D imageCube imageBuffer textureBuffer subpassInput atomic_uint dvec2 dvec3 dvec4
]]
local INTERPOLATIONS, DIRECTIONS = set_of "smooth flat centroid", set_of "in out varying"
local PRECISIONS, STATEMENT_ENDS = set_of "highp mediump lowp", set_of "{ } ;"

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
  texture2D texture2DLod texture2DProj textureCube textureCubeLod texture3D
]]

---What a name of the shader's is called once compiled.
---@param word string
---@return string
function webgl.name(word)
  return (RESERVED[word] or INTERPOLATIONS[word] or word == "texture") and word .. "_weft" or word
end

---@param word? string
---@return boolean
local function is_basic(word)
  return word == "float"
    or word == "int"
    or word == "uint"
    or word == "bool"
    or word ~= nil and (word:find "^[biu]?vec[234]$" or word:find "^mat[234]x?[234]?$") ~= nil
end

---The types of a function's parameters, as "vec2,float".
---@param tokens weft.glsl.Tokens
---@param open integer
---@return string
local function signature_at(tokens, open)
  local types = {}
  for at = open + 2, skip_to(tokens, open + 2, "()") - 2, 2 do
    types[#types + 1] = is_basic(tokens[at]) and tokens[at] or nil
  end
  return table.concat(types, ",")
end

---Functions that lead from `name`_weft to the built-in, for each form that the shader does not define itself.
---@param name string
---@param own table<string, true> signatures
---@return string? nil if it only adds forms, and so needs no new name
local function forwarders(name, own)
  local texts, done, clashes = {}, {}, false
  for parameters, result in (FORMS[name] or ""):gmatch "(%a+):(%a)" do
    for _, generic in ipairs(GENERIC) do
      local types, declared, passed = {}, {}, {}
      for index = 1, #parameters do
        types[index], passed[index] = parameters:sub(index, index) == "T" and generic or "float", "p" .. index
        declared[index] = types[index] .. " p" .. index
      end
      local signature = table.concat(types, ",")
      if not own[signature] and not done[signature] then
        local head = ("%s %s_weft(%s)"):format(
          result == "T" and generic or "float",
          name,
          table.concat(declared, ",")
        )
        texts[#texts + 1] = ("%s{return %s(%s);}"):format(head, name, table.concat(passed, ","))
      end
      done[signature], clashes = true, clashes or own[signature]
    end
  end
  return (clashes or REPLACED[name]) and table.concat(texts) or nil
end

---What the whole shader says of its names.
---@class weft.glsl.Names
---@field types table<string, string> each struct and macro for a type, with its zero
---@field macros table<string, true>
---@field own table<string, table<string, true>> the signatures that it defines for built-in names
---@field renamed table<string, boolean>

---@param tokens weft.glsl.Tokens
---@return weft.glsl.Names
local function survey(tokens)
  local names = { types = {}, macros = {}, own = {}, renamed = {} }
  for at = 2, #tokens - 1, 2 do
    local word = tokens[at]
    local macro, body = word:match "^#%s*define%s+([%w_]+)(.*)"
    if macro then
      names.macros[macro], names.types[macro] =
        true, is_basic(body:match "^%s*(%w+)%s*$") and macro .. "(0)" or nil
      names.renamed[macro] = macro:find "^texture[23C]" ~= nil or macro == "varying" or macro == "attribute"
    elseif word == "struct" and is_name(tokens[at + 2]) then
      names.types[tokens[at + 2]] = "{}"
    elseif
      tokens[at + 2] == "("
      and (FORMS[word] or REPLACED[word])
      and (is_basic(tokens[at - 2]) or tokens[at - 2] == "void")
    then
      names.own[word] = names.own[word] or {}
      names.own[word][signature_at(tokens, at + 2)] = true
    end
  end
  return names
end

---@param tokens weft.glsl.Tokens
---@param names weft.glsl.Names
local function rename(tokens, names)
  for at = 2, #tokens - 1, 2 do
    local word, after = tokens[at], tokens[at + 2]
    local keyword = word == "texture" and (after == "(" or not after)
      or INTERPOLATIONS[word] and DIRECTIONS[after]
    tokens[at] = names.renamed[word] and word .. "_weft" or keyword and word or webgl.name(word)
  end
end

---Gives a value to each declarator that has none, from the first one's name on.
---@param tokens weft.glsl.Tokens
---@param at integer
---@param zero string
---@param macros table<string, true>
local function zero_declarators(tokens, at, zero, macros)
  local last = skip_to(tokens, at, ";)}{")
  while tokens[last] == ";" and at < last and is_name(tokens[at]) and tokens[at + 2] ~= "(" do
    local stop = skip_to(tokens, at, ",;=")
    if tokens[stop] ~= "=" and not macros[tokens[at]] and (stop == at + 2 or tokens[at + 2] == "[") then
      tokens[stop - 1] = "=" .. (stop == at + 2 and zero or "{}") .. tokens[stop - 1]
    end
    at = skip_to(tokens, stop, ",;") + 2
  end
end

---@param tokens weft.glsl.Tokens
---@param names weft.glsl.Names
---@param unsure? boolean they are a macro's, and until a brace opens they may be the members of a struct
local function zero_variables(tokens, names, unsure)
  local at, starts, results = 2, not unsure, {}
  while at < #tokens do
    local word = tokens[at]
    local zero = is_basic(word) and word .. "(0)" or names.types[word]
    if word == "struct" or word == "uniform" and tokens[at + 4] == "{" then
      at = skip_to(tokens, at, ";")
    elseif zero and starts then
      zero_declarators(tokens, at + 2, zero, names.macros)
    elseif
      zero
      and zero ~= "{}"
      and tokens[at - 2] == "out"
      and (tokens[at + 4] == "," or tokens[at + 4] == ")")
    then
      results[#results + 1] = ("%s=%s;"):format(tokens[at + 2], zero)
    elseif word == "{" or word == ";" then
      tokens[at + 1], results = (word == "{" and table.concat(results) or "") .. tokens[at + 1], {}
    end
    unsure = unsure and word ~= "{"
    starts = STATEMENT_ENDS[tokens[at]] and not unsure
      or word == "(" and tokens[at - 2] == "for"
      or starts and (PRECISIONS[word] or word:find "^#")
      or false
    at = at + 2
  end
end

---@param tokens weft.glsl.Tokens
---@param names weft.glsl.Names
---@param nested? boolean
---@return string
local function adapt(tokens, names, nested)
  rename(tokens, names)
  zero_variables(tokens, names, nested)
  for at = 2, nested and 0 or #tokens - 1, 2 do
    local head, inner = lexer.macro(tokens[at])
    if head and inner then
      local body = adapt(inner, names, true)
      tokens[at] = head:gsub("[%a_][%w_]*", function(word)
        return names.renamed[word] and word .. "_weft" or word ~= "texture" and webgl.name(word)
      end) .. body
    end
  end
  return table.concat(tokens)
end

---@param text string a shader with no comments. Every line keeps its number.
---@param at weft.glsl.Place
---@return string
function webgl.adapt(text, at)
  if #text > MAX_BYTES then
    place.fail(at, "limit", "a WebGL shader may have %d MiB of code", MAX_BYTES >> 20)
  end
  local tokens = lexer.split((text:gsub("gl_FragData%s*%[%s*0%s*%]", "gl_FragColor")))
  local names, added = survey(tokens), {}
  for name, own in pairs(names.own) do
    local texts = forwarders(name, own)
    names.renamed[name], added[#added + 1] = texts ~= nil, texts
  end
  table.sort(added)
  return table.concat(added) .. adapt(tokens, names)
end

return webgl
