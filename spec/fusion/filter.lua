-- Writes one random filter, as the Lua that declares it.
local expression = require "spec.fusion.expression"
local random = require "spec.fusion.random"
local traits = require "spec.fusion.traits"

-- Every filter takes its names from here, so one's sampler is another's macro, function or local.
local NAMES = [[
  source a color gain b rgb value image f t result size pixel Data amount tex target r scale bias first
  state weight texel input_image main_color shade_1 f0_source param entry offset lift table mode
]]

local OWN_READS =
  { "texture(%s, $uv)", "texture(%s, $uv)", "textureLod(%s, $uv, 0.0)", "texelFetch(%s, weft_pixel, 0)" }
local ASSIGNMENTS = { "$c = 0.25 * $c + %s;", "$c.xw += %s.yz;", "$c = vec4($c.y, %s.xzw);" }
local SAMPLINGS = { 'filter = "nearest"', 'wrap = "repeat"', 'wrap = "mirror"', 'wrap = "border"' }

-- By the prefix of an image's types. Integers overflow the narrow formats, and are never made from a NaN.
local RESULTS = {
  [""] = "$c",
  u = "uvec4(clamp(abs(mix($c, vec4(1), isnan($c))) * 200.0, 0.0, 1e9))",
  i = "ivec4(clamp(mix($c, vec4(1), isnan($c)) * 200.0, -1e9, 1e9))",
}

local OPTION_TABLES = { "bind", "defines", "constants", "specialize", "functions" }

local Filter = {}
Filter.__index = Filter

function Filter:new_name()
  self.name_count = self.name_count + 1
  return self.free_names[1] and random.take_early(self.free_names) or "name" .. self.name_count
end

local function unit_of(input)
  return input.prefix == "" and "1.0" or "0.005"
end

local function read(input, form)
  return ("(vec4(%s) * %s)"):format(form:format(input.sampler), unit_of(input))
end

-- What each word in capitals stands for in a template. The result may hold names.
local WORDS = {}

-- A new number from 0.5 to 1.5.
function WORDS.N()
  return ("%d.%03d"):format(
    table.unpack(random.pick { { 0, math.random(500, 999) }, { 1, math.random(0, 500) } })
  )
end

-- The filter's place in its chain, from 1.
function WORDS.INDEX(self)
  return self.index
end

-- The pass's name.
function WORDS.NAME(self)
  return self.name
end

-- The trait's own constant_id, and the name of its include.
function WORDS.ID(self)
  return self.trait_count
end

function WORDS.FILE(self)
  return ("%d-%s-%d.glsl"):format(self.seed, self.name, self.trait_count)
end

-- The first input's sampler, its image in Lua, their types, and what scales its values to about 1.
function WORDS.S(self)
  return self.inputs[1].sampler
end

function WORDS.IMAGE(self)
  return self.inputs[1].image
end

function WORDS.SAMPLER(self)
  return self.inputs[1].prefix .. "sampler2D"
end

function WORDS.UNIT(self)
  return unit_of(self.inputs[1])
end

-- Some read of some input at the filter's own pixel; then the first input, at `uv` and at `weft_pixel`.
function WORDS.READ(self)
  return read(random.pick(self.inputs), random.pick(OWN_READS))
end

function WORDS.READ_UV(self)
  return read(self.inputs[1], "texture(%s, $uv)")
end

function WORDS.READ_PIXEL(self)
  return read(self.inputs[1], "texelFetch(%s, weft_pixel, 0)")
end

-- The colour as `shade` returns it, and as a uint.
function WORDS.RESULT(self)
  return RESULTS[self.target.prefix]
end

function WORDS.WHOLE()
  return RESULTS.u .. ".x"
end

-- Returns a function that fills in templates, in all of which a $word is the same name.
function Filter:scope()
  local names = { c = self.color, uv = self.uv }
  return function(template)
    local text = template:gsub("%$(%u[%u_]*)%f[%W]", function(word)
      return WORDS[word](self)
    end)
    return (
      text:gsub("%$(%a+)", function(word)
        names[word] = names[word] or self:new_name()
        return names[word]
      end)
    )
  end
end

function Filter:add(trait)
  if self.taken[trait] or (trait.since or 0) > self.version or trait.compute and self.target.is_drawn then
    return
  end
  self.taken[trait] = true
  self.trait_count = self.trait_count + 1
  self.version = trait.version or self.version
  self.reach = math.max(self.reach, trait.reach or 0)
  local fill = self:scope()
  for _, part in ipairs { "declare", "use", "keys", table.unpack(OPTION_TABLES) } do
    if trait[part] then
      self.parts[part] = self.parts[part] or {}
      table.insert(self.parts[part], fill(trait[part]))
    end
  end
  if trait.include then
    table.insert(self.files, fill('file("$FILE", [=[\n' .. trait.include .. "\n]=])\n"))
  end
end

function Filter:add_sometimes(share, list)
  if random.chance(share) then
    self:add(random.pick(list))
  end
end

function Filter:declare_input(input)
  local sampling = random.chance(0.25) and (":sampled { %s }"):format(random.pick(SAMPLINGS)) or ""
  self:add {
    declare = ("uniform %ssampler2D %s;"):format(input.prefix, input.sampler),
    bind = ("%s = %s%s"):format(input.sampler, input.image, sampling),
  }
end

function Filter:choose_traits()
  self:add_sometimes(0.2, traits.dialects)
  for _, input in ipairs(self.inputs) do
    self:declare_input(input)
  end
  for _ = 1, math.random(0, 3) do
    self:add(random.pick(traits.common))
  end
  if random.chance(0.5) then
    self:add { use = random.pick(ASSIGNMENTS):format(expression(3)) }
  end
  self:add_sometimes(self.obstacles, traits.elsewhere)
  self:add_sometimes(self.target.resized and 0 or self.obstacles, traits.effects)
  self:add_sometimes(0.2, traits.extremes)
  self:add_sometimes(self.obstacles / 4, traits.keys)
end

-- The colour starts as a mix of the inputs, so that each of them counts.
function Filter:shader()
  local reads = {}
  for index, input in ipairs(self.inputs) do
    reads[index] = read(input, random.pick(OWN_READS)) .. (index > 1 and " * $N" or "")
  end
  local fill = self:scope()
  return table.concat({
    table.concat(self.parts.declare, "\n"),
    fill(self.target.prefix .. "vec4 shade(vec2 $uv) {"),
    fill("  vec4 $c = " .. table.concat(reads, " - ") .. ";"),
    "  " .. table.concat(self.parts.use or {}, "\n  "),
    fill "  return $RESULT;",
    "}",
  }, "\n")
end

-- A shader with includes is a file, so that they are found beside it.
function Filter:options()
  local text = "[=[\n" .. self:shader() .. "\n]=]"
  local file = ('file("%d-%s.glsl", %s)'):format(self.seed, self.name, text)
  local options = { "shader = " .. (self.files[1] and file or "weft.glsl " .. text), self.target.keys }
  for _, key in ipairs(OPTION_TABLES) do
    if self.parts[key] then
      table.insert(options, ("%s = { %s }"):format(key, table.concat(self.parts[key], ", ")))
    end
  end
  if self.parts.keys then
    table.insert(options, table.concat(self.parts.keys, ", "))
  end
  if self.reach < math.huge and random.chance(0.5) then
    table.insert(options, "reach = " .. self.reach)
  end
  return table.concat(options, ",\n  ")
end

-- `wanted` has the chain's `seed` and `obstacles`, and the filter's `name`, `index`, `inputs` and `target`. Each image has
-- its `image` in Lua and the `prefix` of its GLSL types. The target also has the `keys` that choose it, and says
-- whether it `is_drawn` as raster and whether it is `resized`. The code leaves it in a local called `name`.
return function(wanted)
  local self = setmetatable({
    seed = wanted.seed,
    name = wanted.name,
    index = wanted.index,
    target = wanted.target,
    obstacles = wanted.obstacles,
    inputs = {},
    free_names = {},
    name_count = 0,
    trait_count = 0,
    taken = {},
    parts = {},
    files = {},
    version = 460,
    reach = 0,
  }, Filter)
  for name in NAMES:gmatch "%S+" do
    table.insert(self.free_names, name)
  end
  self.color = self:new_name()
  self.uv = random.chance(0.8) and "uv" or self:new_name()
  for index, input in ipairs(wanted.inputs) do
    self.inputs[index] = { image = input.image, prefix = input.prefix, sampler = self:new_name() }
  end
  self:choose_traits()
  local options = self:options()
  return ('%slocal %s = g:filter("%s", {\n  %s,\n})'):format(
    table.concat(self.files),
    self.name,
    self.name,
    options
  )
end
