-- A video player's pipeline, for mpv hooks to run in: planes, their merging, and the scaler.
local weft = require "weft"

local hooks = {}

---Where the picture lies in an image: its left and top in pixels, and then the shares of the width and the
---height that it spans, which are 1 but for the chroma of a picture of odd size.
---@alias weft.import.Window number[]

---@class weft.import.Chain
---@field g weft.Builder
---@field picture weft.Image
---@field textures table<string, any> what can be bound, by name
---@field windows table<weft.Image, weft.import.Window> of those that the picture does not just fill
---@field source weft.Image the picture, or its planes once they are merged
---@field opacity weft.Image the one that has the picture's alpha
---@field stage string
---@field image? weft.Image as the stage has it now; nil if the picture has no such stage
---@field module? table planes.lua, if a hook needs planes
---@field splits? boolean
---@field planes? weft.Planes
---@field misses table<string, string[]|false> by hook, why it has not run; false if there is nothing to tell
---@field space? string "linear" or "sigmoid", while it is in one of those
---@field scaled? boolean
---@field alpha? boolean whether a hook has made its own
local Chain = {}
Chain.__index = Chain

local CONVERT = [[
  uniform sampler2D a, b;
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

local CONVERSIONS = {
  ["to linear"] = "linear(c.rgb), c.a",
  ["from linear"] = "encoded(c.rgb), c.a",
  ["to sigmoid"] = "0.75 - log(1.0 / mix(low, high, clamp(linear(c.rgb), 0.0, 1.0)) - 1.0) / 6.5, c.a",
  ["from sigmoid"] = "encoded((curve(c.rgb) - low) / (high - low)), c.a",
  picture = "c.rgb, d.a",
}

-- Spline36 up and Mitchell down, as FFmpeg has libplacebo scale.
local SCALE = weft.glsl [[
  uniform sampler2D source;
  uniform float shift, share;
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
    float centre = uv[AXIS] * float(count) * share - 0.5 + shift, total = 0.0;
    float stretch = max(float(count) * share / float(weft_size[AXIS]), 1.0);
    ivec2 at = weft_pixel;
    vec4 sum = vec4(0);
    for (float i = ceil(centre - 3.0 * stretch); i < centre + 3.0 * stretch; i++) {
      float x = abs(i - centre) / stretch, weight = stretch > 1.0 ? mitchell(x) : spline(x);
      at[AXIS] = clamp(int(i), 0, count - 1);
      sum += weight * texelFetch(source, at, 0);
      total += weight;
    }
    return sum / total;
  }
]]

local WHOLE = { 0, 0, 1, 1 }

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
  return setmetatable({
    g = g,
    picture = picture,
    source = picture,
    opacity = picture,
    image = picture,
    textures = {},
    windows = {},
    misses = {},
    stage = "",
  }, Chain)
end

---Has a video's own planes go through the stages before MAIN.
---@param module table planes.lua
---@param splits boolean whether a picture with no planes is to be given some
function Chain:use_planes(module, splits)
  self.module = module
  self.planes = module.own(self.g, self.picture)
  self.splits = splits or self.planes ~= nil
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
  local image = name ~= "NATIVE_CROPPED" and self:find(name) or self.source
  return name == "OUTPUT" and self.g.size or image.size
end

---@param hook string
---@param code string
---@param reason string
---@return false
function Chain:miss(hook, code, reason)
  if self.misses[hook] == nil then
    self.misses[hook] = { code, ('the hook "%s" does not run, since %s'):format(hook, reason) }
  end
  return false
end

---@param hook string one of `misses`
---@return string code
---@return string message
function Chain:why(hook)
  local miss = self.misses[hook] --[=[@as string[]]=]
  return miss[1], miss[2]
end

---A hook is skipped at a stage that the picture lacks, and while a texture that it needs has not been saved.
---@param hook string
---@param names string[]
---@return boolean
function Chain:has(hook, names)
  if not self.image then
    return self:miss(hook, "unsupported", ("this picture has no %s plane"):format(self.stage:match "^%u+"))
  end
  for _, name in ipairs(names) do
    if not self:find(name) and name ~= "OUTPUT" and name ~= "NATIVE_CROPPED" then
      return self:miss(hook, "unbound", ("nothing has saved %s by then"):format(name))
    end
  end
  return true
end

---A hook that its own condition leaves out is not missed.
---@param hook string
---@param condition number
---@return boolean
function Chain:when(hook, condition)
  if condition == 0 then
    self.misses[hook] = false
  end
  return condition ~= 0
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
  self.windows[image] = self.windows[a]
  return image
end

---@param image weft.Image
---@param size weft.Size
---@param window? weft.import.Window that the result is to have
---@return weft.Image
function Chain:scale(image, size, window)
  local from = self.windows[image] or WHOLE
  for axis = 2, 1, -1 do
    local share = from[axis + 2]
    local by = from[axis] - (window or WHOLE)[axis] * share * image.size[axis] / size[axis]
    if by ~= 0 or share ~= 1 or size[axis] ~= image.size[axis] then
      local extent = { axis == 1 and size.width or image.size.width, size.height }
      image = self.g:group("scale", function(g)
        return g:filter("xy", {
          shader = SCALE,
          size = extent,
          defines = { AXIS = axis - 1 },
          bind = { source = image, shift = by, share = share },
        })
      end)
    end
  end
  self.windows[image] = window
  return image
end

---@param image weft.Image the picture in RGB
function Chain:split(image)
  local planes = self.planes or self.module.made_of(self.g, image)
  local window, chroma = planes.window, planes.chroma
  if window and chroma then
    self.windows[chroma] =
      { window[1], window[2], window[3] / chroma.size.width, window[4] / chroma.size.height }
  end
  self.planes = planes
  self.textures.LUMA, self.textures.CHROMA, self.textures.ALPHA = planes.luma, chroma, planes.alpha
end

---A plane at the luma's size. Any fraction of a pixel by which that is out of place is left to the scaler.
---@param name string
---@return weft.Image?
function Chain:beside_luma(name)
  local luma, plane = self.textures.LUMA, self.textures[name]
  local window = self.windows[luma] or WHOLE
  return plane and self:scale(plane, luma.size, { math.fmod(window[1], 1), math.fmod(window[2], 1), 1, 1 })
end

---@return weft.Image
function Chain:merge()
  local luma = assert(self:beside_luma "LUMA")
  self.source = self.module.merge(self.g, luma, self.textures.CHROMA_SCALED, self.textures.ALPHA_SCALED)
  self.windows[self.source] = self.windows[luma]
  self.opacity = self.planes == self.picture.planes and self.source or self.picture
  return self.source
end

local PLANES = { LUMA = true, CHROMA = true, ALPHA = true }
local SCALED_PLANES = { CHROMA_SCALED = "CHROMA", ALPHA_SCALED = "ALPHA" }
local EARLY = { RGB = true, XYZ = true, NATIVE = true, MAIN = true }
local AFTER_SCALING = { POSTKERNEL = true, SCALED = true, PREOUTPUT = true, OUTPUT = true }

---What one of the stages up to MAIN starts with, if the picture has that stage.
---@param stage string
---@return weft.Image?
function Chain:early_image(stage)
  local textures = self.textures
  local rgb = textures.RGB or self.picture
  if stage == "LUMA" and self.splits then
    self:split(rgb)
  end
  if stage == "RGB" then
    return not (self.picture.planes and self.picture.planes.raw) and rgb or nil
  elseif PLANES[stage] then
    return textures[stage]
  elseif SCALED_PLANES[stage] then
    return self.splits and self:beside_luma(SCALED_PLANES[stage]) or nil
  elseif stage == "NATIVE" then
    return self.splits and self:merge() or rgb
  elseif stage == "MAIN" and self.splits then
    local image = self.module.to_rgb(self.g, textures.NATIVE, self.planes.matrix)
    self.windows[image] = self.windows[textures.NATIVE]
    return image
  end
  return stage == "MAIN" and textures.NATIVE or nil
end

---Brings the picture to a later stage.
---@param stage string
function Chain:enter(stage)
  self.textures[self.stage] = self.image
  local image = self.image --[[@as weft.Image]]
  if self.space then
    image = self:convert("from " .. self.space, image)
    self.space = nil
  end
  if EARLY[stage] or PLANES[stage] or SCALED_PLANES[stage] then
    self.stage, self.image = stage, self:early_image(stage)
    return
  elseif stage == "LINEAR" or stage == "SIGMOID" then
    image = self:convert("to " .. stage:lower(), image)
    self.space = stage:lower()
  elseif AFTER_SCALING[stage] and not self.scaled then
    -- Like libplacebo's, the scaler corrects an offset only if it has to run.
    self.windows[image] = image.size ~= self.g.size and self.windows[image] or nil
    image = self:scale(image, self.g.size)
    self.scaled = true
  end
  self.stage, self.image = stage, image
end

---Where an image of this size has the picture's corner, if it is in line with the source.
---@param width number of the picture in it
---@param height number
---@return number x
---@return number y
function Chain:aligned(width, height)
  local window, size = self.windows[self.source] or WHOLE, self.source.size
  return window[1] * width / size.width, window[2] * height / size.height
end

---A texture's offset, and then how far a hook that aligns it moves its coordinates, in texels.
---@param name string
---@param pass table
---@return number[]
function Chain:offsets(name, pass)
  local image = self:find(name)
  local window = self.windows[image] or WHOLE
  if pass.offset ~= "align" or name ~= "HOOKED" and name ~= self.stage then
    return { window[1], window[2], 0, 0 }
  end
  local x, y = self:aligned(image.size.width * window[3], image.size.height * window[4])
  return { window[1], window[2], window[1] - x, window[2] - y }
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
  for uniform, texture in pairs(pass.offsets or {}) do
    bind[uniform] = self:offsets(texture, pass)
  end
  bind.input_size, bind.target_size = self.source.size, g.size
  bind.tex_offset = { table.unpack(self.windows[self.source] or WHOLE, 1, 2) }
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
  local hooked = assert(self.image)
  self.misses[name] = false
  local size = {}
  for axis, asked in ipairs { pass.width or hooked.size.width, pass.height or hooked.size.height } do
    size[axis] = asked >= 1 and math.floor(math.min(asked, 1e6) + 0.5) or 1
  end
  local image = self:run(self.stage .. "/" .. name, pass, size)
  local before = self.windows[hooked] or WHOLE
  local x, y = before[1] * size[1] / hooked.size.width, before[2] * size[2] / hooked.size.height
  if pass.offset == "align" then
    x, y = self:aligned(size[1] * before[3], size[2] * before[4])
  elseif pass.offset then
    x, y = x + pass.offset[1], y + pass.offset[2]
  end
  self.windows[image] = { x, y, before[3], before[4] }
  if pass.save and pass.save ~= "HOOKED" and pass.save ~= self.stage then
    self.textures[pass.save] = image
  else
    self.image = image
    self.alpha = self.alpha or pass.alpha and not (PLANES[self.stage] or SCALED_PLANES[self.stage])
  end
end

---The picture keeps its own alpha, unless a hook has replaced it with four components.
---@return weft.Image
function Chain:finish()
  self:enter "OUTPUT"
  local image = self:scale(assert(self.image), self.g.size)
  return self:convert("picture", image, self.alpha and image or self.opacity)
end

return hooks
