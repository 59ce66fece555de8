-- A video player's pipeline, for mpv hooks to run in: planes, their merging, and the scaler.
local weft = require "weft"

local hooks = {}

---@class weft.import.Chain
---@field g weft.Builder
---@field picture weft.Image
---@field textures table<string, any> what can be bound, by name
---@field shifts table<weft.Image, number[]> by how many pixels an image's content is out of place
---@field stage string
---@field image weft.Image as the stage has it now
---@field space? string "linear" or "sigmoid", while it is in one of those
---@field scaled? boolean
---@field alpha? boolean whether a hook has made its own
local Chain = {}
Chain.__index = Chain

local CONVERT = [[
  uniform sampler2D a, b;
  const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);
  vec3 rgb(float y, vec2 c) {
    vec2 br = y + 2.0 * (1.0 - LUMA.br) * (c - 0.5);
    return vec3(br.y, (y - dot(LUMA.br, br)) / LUMA.g, br.x);
  }
  vec3 linear(vec3 v) { return mix(v / 12.92, pow((abs(v) + 0.055) / 1.055, vec3(2.4)), step(0.04045, v)); }
  vec3 encoded(vec3 v) {
    return mix(12.92 * v, 1.055 * pow(abs(v), vec3(1.0 / 2.4)) - 0.055, step(0.0031308, v));
  }
  vec3 curve(vec3 v) { return 1.0 / (1.0 + exp(6.5 * (0.75 - v))); }
  vec4 shade(vec2 uv) {
    vec4 c = texelFetch(a, weft_pixel, 0);
    vec4 d = textureSize(b, 0) == weft_size ? texelFetch(b, weft_pixel, 0) : texture(b, uv);
    vec3 low = curve(vec3(0)), high = curve(vec3(1));
    return vec4(%s);
  }
]]

-- Planes are BT.709's, in full range.
local CONVERSIONS = {
  luma = "dot(LUMA, c.rgb), 0, 0, 1",
  chroma = "0.5 + (c.br - dot(LUMA, c.rgb)) / (2.0 * (1.0 - LUMA.br)), 0, 1",
  merged = "c.r, d.rg, 1",
  rgb = "rgb(c.r, c.gb), c.a",
  ["to linear"] = "linear(c.rgb), c.a",
  ["from linear"] = "encoded(c.rgb), c.a",
  ["to sigmoid"] = "0.75 - log(1.0 / mix(low, high, clamp(linear(c.rgb), 0.0, 1.0)) - 1.0) / 6.5, c.a",
  ["from sigmoid"] = "encoded((curve(c.rgb) - low) / (high - low)), c.a",
  picture = "c.rgb, d.a",
}

-- Spline36 up and Mitchell down, as FFmpeg has libplacebo scale.
local SCALE = weft.glsl [[
  uniform sampler2D source;
  uniform float shift;
  float spline(float x) {
    float t = fract(x);
    if (x < 1.0) return ((13.0 / 11.0 * t - 453.0 / 209.0) * t - 3.0 / 209.0) * t + 1.0;
    float lobe = ((-6.0 / 11.0 * t + 270.0 / 209.0) * t - 156.0 / 209.0) * t;
    return x < 2.0 ? lobe : x < 3.0 ? -lobe / 6.0 : 0.0;
  }
  float mitchell(float x) {
    if (x < 1.0) return (7.0 * x - 12.0) * x * x + 16.0 / 3.0;
    return x < 2.0 ? ((12.0 - 7.0 / 3.0 * x) * x - 20.0) * x + 32.0 / 3.0 : 0.0;
  }
  vec4 shade(vec2 uv) {
    int count = textureSize(source, 0)[AXIS];
    float centre = uv[AXIS] * float(count) - 0.5 + shift, total = 0.0;
    float stretch = max(float(count) / float(weft_size[AXIS]), 1.0);
    ivec2 at = weft_pixel;
    vec4 sum = vec4(0);
    for (float i = ceil(centre - 3.0 * stretch); i < centre + 3.0 * stretch; i++) {
      float x = abs(i - centre) / stretch, share = stretch > 1.0 ? mitchell(x) : spline(x);
      at[AXIS] = clamp(int(i), 0, count - 1);
      sum += share * texelFetch(source, at, 0);
      total += share;
    }
    return sum / total;
  }
]]

local STILL = { 0, 0 }

---@param a number
---@param b number
---@return integer
function hooks.equal(a, b)
  return math.abs(a - b) <= 1e-6 * math.max(math.abs(a), math.abs(b)) and 1 or 0
end

---@param g weft.Builder
---@param picture weft.Image
---@return weft.import.Chain
function hooks.start(g, picture)
  return setmetatable(
    { g = g, picture = picture, image = picture, textures = {}, shifts = {}, stage = "" },
    Chain
  )
end

---@param name string
---@return any
function Chain:find(name)
  return (name == "HOOKED" or name == self.stage) and self.image
    or self.textures[name == "MAINPRESUB" and "MAIN" or name]
end

---@param name string
---@return weft.Size
function Chain:size(name)
  local image = name ~= "NATIVE_CROPPED" and self:find(name) or self.picture
  return name == "OUTPUT" and self.g.size or image.size
end

---A pass is skipped while a texture that it needs has not been saved.
---@param names string[]
---@return boolean
function Chain:has(names)
  for _, name in ipairs(names) do
    if not self:find(name) and name ~= "OUTPUT" and name ~= "NATIVE_CROPPED" then
      return false
    end
  end
  return true
end

---@param name string
---@param a weft.Image
---@param b? weft.Image
---@return weft.Image
function Chain:convert(name, a, b)
  local shader = weft.glsl(CONVERT:format(CONVERSIONS[name]))
  local format = name == "picture" and "rgba32f" or nil
  local image = self.g:group(name, function(g)
    return g:filter(
      "convert",
      { shader = shader, size = a.size, format = format, bind = { a = a, b = b or a } }
    )
  end)
  self.shifts[image] = self.shifts[a]
  return image
end

---@param image weft.Image
---@param size weft.Size
---@param shift? number[] that the result is to have
---@return weft.Image
function Chain:scale(image, size, shift)
  local from = self.shifts[image] or STILL
  for axis = 2, 1, -1 do
    local by = from[axis] - (shift or STILL)[axis] * image.size[axis] / size[axis]
    if by ~= 0 or size[axis] ~= image.size[axis] then
      local extent = { axis == 1 and size.width or image.size.width, size.height }
      image = self.g:group("scale", function(g)
        return g:filter("xy", {
          shader = SCALE,
          size = extent,
          defines = { AXIS = axis - 1 },
          bind = { source = image, shift = by },
        })
      end)
    end
  end
  self.shifts[image] = shift
  return image
end

local AFTER_SCALING = { POSTKERNEL = true, SCALED = true, PREOUTPUT = true, OUTPUT = true }

---Brings the picture to a later stage.
---@param stage string
function Chain:enter(stage)
  self.textures[self.stage] = self.image
  local image, textures, luma = self.image, self.textures, self.textures.LUMA
  if self.space then
    image = self:convert("from " .. self.space, image)
    self.space = nil
  end
  if stage == "LUMA" then
    textures.CHROMA = self:convert("chroma", image)
    image = self:convert("luma", image)
  elseif stage == "CHROMA" then
    image = textures.CHROMA
  elseif stage == "CHROMA_SCALED" then
    local shift = self.shifts[luma] or STILL
    shift = { math.fmod(shift[1], 1), math.fmod(shift[2], 1) }
    textures.LUMA = self:scale(luma, luma.size, shift)
    image = self:scale(image, luma.size, shift)
  elseif luma and (stage == "NATIVE" or stage == "MAIN") then
    image = stage == "MAIN" and self:convert("rgb", image) or self:convert("merged", luma, image)
  elseif stage == "LINEAR" or stage == "SIGMOID" then
    image = self:convert("to " .. stage:lower(), image)
    self.space = stage:lower()
  elseif AFTER_SCALING[stage] and not self.scaled then
    -- Like libplacebo's, the scaler corrects an offset only if it has to run.
    self.shifts[image] = image.size ~= self.g.size and self.shifts[image] or nil
    image = self:scale(image, self.g.size)
    self.scaled = true
  end
  self.stage, self.image = stage, image
end

---@param name string
---@param pass table
---@param size integer[]
---@return weft.Image
function Chain:run(name, pass, size)
  local g = self.g
  local bind = pass.values or {}
  local image = g:image(name, { size = size })
  for sampler, texture in pairs(pass.bind) do
    bind[sampler] = self:find(texture)
  end
  bind.input_size, bind.target_size = self.picture.size, g.size
  if pass.compute then
    local width, height, across, down = table.unpack(pass.compute)
    local threads = { math.ceil(size[1] / width) * across, math.ceil(size[2] / height) * down }
    bind.out_image, bind.hook_size = image, size
    g:compute(name, { shader = pass.shader, bind = bind, defines = pass.defines, threads = threads })
  elseif pass.raster then
    g:render(name, { fragment = pass.shader, bind = bind, defines = pass.defines, color = image })
  else
    g:filter(name, { shader = pass.shader, bind = bind, defines = pass.defines, to = image })
  end
  return image
end

---Runs a hook at the current stage.
---@param name string
---@param pass table
function Chain:pass(name, pass)
  if pass.offset == "align" then
    self.image = self:scale(self.image, self.image.size)
  end
  local hooked = self.image
  local size = {}
  for axis, asked in ipairs { pass.width or hooked.size.width, pass.height or hooked.size.height } do
    size[axis] = asked >= 1 and math.floor(math.min(asked, 1e6) + 0.5) or 1
  end
  local image = self:run(self.stage .. "/" .. name, pass, size)
  local before = self.shifts[hooked] or STILL
  local added = type(pass.offset) == "table" and pass.offset or STILL
  self.shifts[image] = {
    before[1] * size[1] / hooked.size.width + added[1],
    before[2] * size[2] / hooked.size.height + added[2],
  }
  if pass.save and pass.save ~= "HOOKED" and pass.save ~= self.stage then
    self.textures[pass.save] = image
  else
    self.image = image
    self.alpha = self.alpha or pass.alpha
  end
end

---The picture keeps its own alpha, unless a hook has replaced it with four components.
---@return weft.Image
function Chain:finish()
  self:enter "OUTPUT"
  local image = self:scale(self.image, self.g.size)
  return self:convert("picture", image, self.alpha and image or self.picture)
end

return hooks
