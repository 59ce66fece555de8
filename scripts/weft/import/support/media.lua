-- What an imported shader is given: pictures with their bottom row first, stand-ins, the date and the
-- controls.
local weft = require "weft"

local media = {}

local FOLDER = debug.getinfo(1, "S").source:match "^@(.*/)" or ""

local COPY = weft.glsl [[
  uniform sampler2D source;
  vec4 shade(vec2 uv) {
    ivec2 at = ivec2(weft_pixel.x, FLIP ? weft_size.y - 1 - weft_pixel.y : weft_pixel.y);
    bool same = textureSize(source, 0) == weft_size;
    return same ? texelFetch(source, at, 0) : texture(source, (vec2(at) + 0.5) / vec2(weft_size));
  }
]]

local FACE = weft.glsl [[
  uniform sampler2D source;
  writeonly uniform imageCube cube;
  void main() {
    ivec3 at = ivec3(gl_GlobalInvocationID);
    vec2 p = 2.0 * (vec2(at) + 0.5) / vec2(weft_size) - 1.0;
    float s = at.z % 2 == 0 ? 1.0 : -1.0;
    vec3 d = at.z < 2 ? vec3(s, -p.y, -s * p.x) : at.z < 4 ? vec3(p.x, s, s * p.y) : vec3(s * p.x, -p.y, s);
    vec2 uv = vec2(0.5 + atan(d.x, -d.z) / 6.2831853, acos(normalize(d).y) / 3.1415927);
    imageStore(cube, at, textureLod(source, uv, 0.0));
  }
]]

local PAINT = [[
  vec4 noise(uvec3 at) {
    uvec4 v = uvec4(at, 7) * 1664525u + 1013904223u;
    for (int i = 0; i < 4; i++) { v += v.yzwx * v.wxyz; v ^= v >> 16; }
    return vec4(v & 255u) / 255.0;
  }
  vec4 pattern(vec2 uv) {
    vec3 bars = vec3(ivec3(~int(8.0 * uv.x)) >> ivec3(1, 2, 0) & 1) * (1.0 - uv.y);
    float checks = float(weft_pixel.x / 32 + weft_pixel.y / 32 & 1);
    return vec4(uv.y < 0.7 ? bars : uv.y < 0.85 ? vec3(uv.x) : vec3(checks), 1);
  }
  vec4 shade(vec2 uv) { return %s; }
]]

-- What each stand-in is called, its colour, and its size if it is not the picture's.
---@type table<string, any[]>
local STAND_INS = {
  pattern = { "a test pattern", "pattern(uv)" },
  noise = { "noise", "noise(uvec3(weft_pixel, 0))", { 256, 256 } },
  volume = { "noise", "noise(uvec3(weft_pixel, weft_slice))", { 32, 32 }, 32 },
  wave = { "silence", "vec4(0.5, 0.5, 0.5, 1)" },
  spectrum = { "silence", "vec4(0, 0, 0, 1)" },
  sound = { "silence", "vec4(0.5 * float(1 - weft_pixel.y), 0, 0, 1)", { 512, 2 } },
}

---What each build has declared so far.
---@type table<weft.Builder, table<string, any>>
local declared = setmetatable({}, { __mode = "k" })

---@param g weft.Builder
---@param key string
---@param declare fun(): any
---@return any
local function once(g, key, declare)
  declared[g] = declared[g] or {}
  declared[g][key] = declared[g][key] or declare()
  return declared[g][key]
end

---@param g weft.Builder
---@return weft.Image
function media.black(g)
  return once(g, "black", function()
    return g:image("nothing", { size = { 1, 1 }, format = "rgba8", data = "\0\0\0\0" })
  end)
end

---@param name string
---@return string
function media.read(name)
  local file <close> = assert(io.open(FOLDER .. name, "rb"))
  return file:read "a"
end

---@param width number
---@param height number
---@return integer[]
function media.size(width, height)
  return { width >= 1 and math.min(width, 1e6) // 1 or 1, height >= 1 and math.min(height, 1e6) // 1 or 1 }
end

---@class weft.import.Picture
---@field file? any
---@field missing? string the file that the shader names, and that is not there
---@field instead? string a stand-in; default "pattern"
---@field size? integer[] of that
---@field space? string
---@field top_first? boolean
---@field mips? boolean
---@field cube? boolean from a latitude-longitude picture

---@param g weft.Builder
---@param name string
---@param options weft.import.Picture
---@return weft.Image
local function stand_in(g, name, options)
  local what, colour, size, slices = table.unpack(STAND_INS[options.instead or "pattern"])
  local cause = options.missing and ('has no file "%s"'):format(options.missing) or "was not given"
  local remedy = slices and "Weft reads no volume files" or ("give it with --in %s=FILE"):format(name)
  g:warn("missing-file", ('the input "%s" %s, so it is %s; %s'):format(name, cause, what, remedy))
  local image =
    g:image(name .. " stand-in", { size = options.size or size, slices = slices, format = "rgba16f" })
  return g:filter(name .. " stand-in", { shader = weft.glsl(PAINT:format(colour)), to = image })
end

---Shaders in one graph share an input, unless each has a file of its own for it.
---@param g weft.Builder
---@param name string
---@param options weft.import.Picture
---@return weft.Image?
local function input(g, name, options)
  local names = once(g, "inputs " .. name, function()
    return {}
  end)
  return once(g, ("input %s %s"):format(name, options.file), function()
    names[#names + 1] = names[1] and ("%s#%d"):format(name, #names + 1) or name
    local read = { file = options.file, optional = true, space = options.space or "raw" }
    return { g:input(names[#names], read) }
  end)[1]
end

---The first of these inputs that has a file gives the graph its size, as no stand-in should.
---@param g weft.Builder
---@param inputs table<string, weft.Image>
---@param names string[]
function media.find(g, inputs, names)
  for _, name in ipairs(names) do
    local _ = inputs[name] or input(g, name, {})
  end
end

---The subgraph's input of this name, else the run's, else the shader's own file, else a stand-in.
---@param g weft.Builder
---@param inputs table<string, weft.Image>
---@param name string
---@param options weft.import.Picture
---@return weft.Image
function media.source(g, inputs, name, options)
  return inputs[name]
    or options.instead ~= "volume" and input(g, name, options)
    or once(g, "for " .. name, function()
      return stand_in(g, name, options)
    end)
end

---The image, with any mips filled.
---@param g weft.Builder
---@param name string
---@param image weft.Image
---@return weft.Image
function media.finished(g, name, image)
  if image.mips > 1 then
    g:blit(name .. " mips", { mips = image })
  end
  return image
end

---That source, as a texture.
---@param g weft.Builder
---@param inputs table<string, weft.Image>
---@param name string
---@param options weft.import.Picture
---@return weft.Image
function media.picture(g, inputs, name, options)
  local source = media.source(g, inputs, name, options)
  if source.slices or source.cube and options.cube then
    return source
  end
  return g:group(name, function()
    local format = source.format == "rgba8" and "rgba8" or "rgba32f"
    local side = math.max(source.size.height // 2, 1)
    local size = options.cube and { side, side } or source.size
    local image = g:image(
      "texture",
      { size = size, format = format, cube = options.cube, mips = options.mips and "all" or nil }
    )
    if options.cube then
      g:compute(
        "faces",
        { shader = FACE, threads = { side, side, 6 }, bind = { source = source, cube = image:mip(0) } }
      )
    else
      g:filter("texture", {
        shader = COPY,
        to = image:mip(0),
        defines = { FLIP = tostring(not options.top_first) },
        bind = { source = source },
      })
    end
    return media.finished(g, "texture", image)
  end)
end

---@param g weft.Builder
---@param image weft.Image
---@return weft.Image
function media.upright(g, image)
  return g:filter(
    "picture",
    { shader = COPY, format = "rgba32f", defines = { FLIP = "true" }, bind = { source = image } }
  )
end

---@param frame weft.Frame
---@param first_month? integer
---@return number[] date the year, month, day and seconds
function media.date(frame, first_month)
  local now = os.date("*t", math.floor(frame.date)) --[[@as osdate]]
  return {
    now.year,
    now.month - 1 + (first_month or 1),
    now.day,
    3600 * now.hour + 60 * now.min + now.sec + frame.date % 1,
  }
end

local click = { held = false }

---Shadertoy's iMouse: where the button was last down, and where it went down. z is negative once it is up,
---and w after the first frame.
---@param g weft.Builder
---@param initial number[]
---@return fun(frame: weft.Frame): number[]
function media.mouse(g, initial)
  local size, full = g.size, g.output_size
  return function(frame)
    local x = frame.mouse[1] / full.width
    local y = 1 - frame.mouse[2] / full.height
    local down = frame.mouse[3] > 0
    local pressed = down and not click.held
    click.held = down
    click.last = down and { x, y } or click.last
    click.first = pressed and { x, y } or click.first
    if not click.last then
      return initial
    end
    local from_x, from_y = click.first[1] * size.width, click.first[2] * size.height
    return {
      click.last[1] * size.width,
      click.last[2] * size.height,
      down and from_x or -from_x,
      pressed and from_y or -from_y,
    }
  end
end

local KEYBOARD = weft.glsl [[
  uniform sampler2D before;
  uniform uint held[8];
  vec4 shade(vec2 uv) {
    float down = float(held[weft_pixel.x / 32] >> weft_pixel.x % 32 & 1u);
    float pressed = down * (1.0 - texelFetch(before, ivec2(weft_pixel.x, 0), 0).r);
    return vec4(vec3(down, pressed, abs(texelFetch(before, weft_pixel, 0).r - pressed))[weft_pixel.y]);
  }
]]

---A column for each key code. The rows are: down, just pressed, and toggled.
---@param g weft.Builder
---@return weft.Image
function media.keyboard(g)
  local keys = g:image("keyboard", { size = { 256, 3 }, format = "r8" })
  local function held(frame)
    local words = { 0, 0, 0, 0, 0, 0, 0, 0 }
    for key in pairs(frame.keys) do
      words[key // 32 + 1] = words[key // 32 + 1] | 1 << key % 32
    end
    return words
  end
  return g:filter(
    "keyboard",
    { shader = KEYBOARD, to = keys, bind = { before = keys.previous, held = held } }
  )
end

return media
