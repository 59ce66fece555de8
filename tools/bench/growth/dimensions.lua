-- Graphs that can be made as large as is wanted, each in one way.
local weft = require "weft"

local dimensions = { list = {}, named = {} }

local FIRST = weft.glsl "vec4 shade(vec2 uv) { return uv.xyxy; }"
local GAIN = weft.glsl [[
  uniform sampler2D a;
  uniform float k = 1.0;
  vec4 shade(vec2 uv) { return texelFetch(a, weft_pixel, 0) * k; }
]]
local SHIFT = weft.glsl [[
  uniform sampler2D a;
  uniform float k = 1.0;
  vec4 shade(vec2 uv) { return texture(a, uv + 0.01) * k; }
]]
local SUM =
  weft.glsl "uniform sampler2D a, b; vec4 shade(vec2 uv) { return texture(a, uv + 0.01) + texture(b, uv); }"
local COUNT = weft.glsl [[
  readonly buffer From { uint word; } from;
  writeonly buffer To { uint word; } to;
  void main() { to.word = from.word + 1u; }
]]
local CORNERS = weft.glsl [[
  uniform float k = 1.0;
  void main() { gl_Position = vec4(0.1 * k * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1), 0, 1); }
]]
local PLACED = weft.glsl "void main() { gl_Position = weft_model * vec4(0.01 * weft_position, 1); }"
local WHITE = weft.glsl "out vec4 c; void main() { c = vec4(1); }"
local MARK =
  weft.glsl "writeonly buffer To { uint word; } to; out vec4 c; void main() { to.word = 1u; c = vec4(1); }"

-- `build(g, n, first, p, folder)` returns the image to put out, by default `first`. The traits:
--   count      the smaller of the two sizes that are measured; default 1,000
--   bounded    a limit of Weft's or of a device's allows no more than ten times that
--   only       the one command that it concerns
--   status     what the command ends with, if not 0
--   params(n), flags(n, command), files(write, n)
local function dimension(name, traits, build)
  traits.name, traits.build, traits.count = name, build, traits.count or 1000
  table.insert(dimensions.list, traits)
  dimensions.named[name] = traits
end

function dimensions.graph(name, n, folder)
  local chosen = dimensions.named[name]
  return weft.graph {
    size = { 16, 16 },
    params = chosen.params and chosen.params(n),
    build = function(g, p)
      local first = g:filter("first", { shader = FIRST })
      g:output("color", chosen.build(g, n, first, p, folder) or first)
    end,
  }
end

local function filter(g, name, image, more, shader)
  more = more or {}
  more.shader = shader or SHIFT
  more.bind = more.bind or {}
  more.bind.a = image
  return g:filter(name, more)
end

local function sum(g, name, a, b, more)
  more = more or {}
  more.bind = { b = b }
  return filter(g, name, a, more, SUM)
end

-- A build of n links in a row. `link(g, name, image, index, first, p, folder)` returns the next image.
local function chain(link)
  return function(g, n, first, p, folder)
    local image = first
    for index = 1, n do
      image = link(g, "p" .. index, image, index, first, p, folder) or image
    end
    return image
  end
end

-- A chain of filters with the options that `options(index, p)` gives.
local function filters(options, shader)
  return chain(function(g, name, image, index, _, p)
    return filter(g, name, image, options and options(index, p), shader)
  end)
end

local function repeated(count, format, separator)
  local parts = {}
  for index = 1, count do
    parts[index] = format:gsub("%$", index)
  end
  return table.concat(parts, separator or " ")
end

local function flags(text, only)
  return function(n, command)
    return (only or command) == command and (text:find "%$" and repeated(n, text) or text) or ""
  end
end

local function nothing() end

---- Passes, and how they depend on each other ----

dimension("chain", {}, filters())

dimension("fused", {}, filters(nil, GAIN))

local function with_reach()
  return { reach = 1 }
end

dimension("reach", {}, filters(with_reach))

dimension("ping-pong", {}, function(g, n, first)
  local from, to = first, g:image "other"
  for index = 1, n do
    filter(g, "p" .. index, from, { to = to, reach = 0 }, GAIN)
    from, to = to, from
  end
  return from
end)

dimension(
  "shared",
  {},
  chain(function(g, name, image, _, first)
    return sum(g, name, image, first, { reach = 1 })
  end)
)

-- All of the first half are alive at once.
local function fan(size_of)
  return function(g, n, first)
    local branches = {}
    for index = 1, n // 2 do
      branches[index] = filter(g, "branch" .. index, first, { size = size_of(index) })
    end
    return chain(function(_, name, image, index)
      return sum(g, name, image, branches[1 + index * 7919 % #branches])
    end)(g, n // 2, first)
  end
end

dimension("wide", {}, fan(nothing))

dimension(
  "sizes",
  {},
  fan(function(index)
    return { 1 + index * 7 % 61, 1 + index * 13 % 47 }
  end)
)

dimension(
  "channels",
  {},
  filters(function(index)
    return { channel = index % 2 == 0 and "compute" or "render" }
  end)
)

dimension(
  "once",
  {},
  filters(function()
    return { once = true }
  end)
)

dimension(
  "culled",
  {},
  chain(function(g, name, image)
    filter(g, name, image)
  end)
)

dimension(
  "blends",
  {},
  chain(function(g, name, image)
    g:filter(name, { shader = FIRST, to = image, blend = "add" })
  end)
)

dimension(
  "blits",
  {},
  chain(function(g, name, image)
    return g:blit(name, { from = image, to = g:image(name) })
  end)
)

---- Resources ----

dimension(
  "history",
  {},
  chain(function(g, name, image)
    local own = g:image(name)
    return sum(g, name, image, own.previous, { to = own })
  end)
)

-- Each pass is needed only because the next frame reads it, and the last feeds one that runs once.
dimension("delays", {}, function(g, n, first)
  local images = { [0] = first }
  for index = 1, n do
    images[index] = g:image("p" .. index)
  end
  for index = n, 1, -1 do
    filter(g, "p" .. index, images[index - 1].previous, { to = images[index] })
  end
  return filter(g, "last", images[n], { once = true })
end)

dimension(
  "contents",
  {},
  chain(function(g, name, image, index)
    return sum(g, name, image, g:image("data" .. index, { size = { 1, 1 }, format = "rgba8", data = "abcd" }))
  end)
)

dimension("buffers", {}, function(g, n)
  local from = g:buffer("zero", { bytes = 4, clear = 0 })
  for index = 1, n do
    local to = g:buffer("b" .. index, { bytes = 4 })
    g:compute("p" .. index, { shader = COUNT, threads = 1, bind = { from = from, to = to } })
    from = to
  end
  g:output("count", from)
end)

dimension("layers", { count = 200, bounded = true }, function(g, n, first)
  local stack = g:image("stack", { layers = n })
  for index = 0, n - 1 do
    filter(g, "p" .. index, index > 0 and stack:layer(index - 1) or first, { to = stack:layer(index) })
  end
  g:output("stack", stack)
end)

dimension("layers of mips", { count = 200, bounded = true }, function(g, n, first)
  local stack = g:image("stack", { layers = n, mips = "all", format = "r11g11b10f" })
  for index = 0, n - 1 do
    filter(g, "p" .. index, first, { to = stack:mip(0):layer(index) })
  end
  g:blit("mips", { mips = stack })
  g:output("stack", stack:mip(4))
end)

dimension(
  "mips",
  { count = 500 },
  chain(function(g, name, image)
    local levels = g:image(name, { mips = "all" })
    filter(g, name, image, { to = levels:mip(0) })
    return g:blit(name .. " mips", { mips = levels })
  end)
)

---- What goes in and comes out ----

local function put_out(g, name, _, _, first)
  g:output(name, filter(g, name, first))
end

dimension("outputs", {}, chain(put_out))

dimension("saved outputs", { count = 300, only = "run", flags = flags "--out p$=out$.png" }, chain(put_out))

dimension("captures", { count = 300, only = "run", flags = flags "--capture p$=out$.exr" }, filters())

local function pictures(write, n)
  local path = os.tmpname() .. ".png"
  weft.pixels({ size = { 2, 2 }, fill = 0.5 }):save(path)
  local file <close> = assert(io.open(path, "rb"))
  local bytes = file:read "a"
  os.remove(path)
  os.remove(path:sub(1, -5))
  for index = 1, n do
    write(("in%d.png"):format(index), bytes)
  end
end

dimension(
  "inputs",
  { count = 300, files = pictures, flags = flags "--in in$=in$.png" },
  chain(function(g, name, image, index)
    return sum(g, name, image, g:input("in" .. index))
  end)
)

dimension("loads", {
  count = 300,
  files = function(write, n)
    write("words", ("word"):rep(n))
  end,
}, function(g, n, _, _, folder)
  for index = 1, n do
    local to = g:buffer("b" .. index, { bytes = 4 })
    g:load("l" .. index, { to = to, file = folder .. "/words", offset = 4 * index - 4, always = true })
  end
end)

dimension(
  "handlers",
  {},
  filters(function(index)
    return {
      on_complete = function()
        return index
      end,
    }
  end)
)

dimension(
  "readbacks",
  {},
  chain(function(g, name, image)
    g:readback(name, image, nothing)
  end)
)

dimension("events", {}, function(g, n, first)
  local last
  return filters(function(index)
    local options = { wait = last, signal = g:event("e" .. index) }
    last = options.signal
    return options
  end)(g, n, first)
end)

dimension("waits", {}, function(g, n, first)
  local all = {}
  local image = filters(function(index)
    all[index] = g:event("e" .. index)
    return { signal = all[index] }
  end)(g, n, first)
  return filter(g, "last", image, { wait = all })
end)

dimension("waiters", {}, function(g, n, first)
  local event = g:event "go"
  return filters(function(index)
    return index == 1 and { signal = event } or { wait = event }
  end)(g, n, first)
end)

dimension("signallers", {}, function(g, n, first)
  local event = g:event "go"
  return filters(function(index)
    return index < n and { signal = event } or { wait = event }
  end)(g, n, first)
end)

---- Values ----

local function numbered_params(n)
  local params = {}
  for index = 1, n do
    params["k" .. index] = 1
  end
  return params
end

dimension("parameters", { params = numbered_params, flags = flags "--set k$=2" }, function(g, _, first, p)
  local total = 0
  for _, value in pairs(p) do
    total = total + value
  end
  return filter(g, "total", first, { bind = { k = total } })
end)

dimension("unused parameters", { params = numbered_params, only = "check" }, nothing)

dimension(
  "functions",
  {},
  filters(function(index)
    return {
      bind = {
        k = function(frame)
          return 1 + frame.index / index
        end,
      },
    }
  end)
)

dimension("binds", { count = 100, bounded = true }, function(g, n)
  local lights = {}
  for index = 1, n do
    lights[index] = { a = index, b = 1, c = 2, d = 3 }
  end
  local shader = weft.glsl [[
    struct Light { float a, b, c, d; };
    uniform Light lights[COUNT];
    vec4 shade(vec2 uv) { Light l = lights[weft_pixel.x % COUNT]; return vec4(l.a, l.b, l.c, l.d); }
  ]]
  for index = 1, 10 do
    g:filter(
      "p" .. index,
      { shader = shader, defines = { COUNT = n }, bind = { lights = lights }, always = true }
    )
  end
end)

---- Draws ----

local function draws(vertex, fragment, draw_of)
  return function(g, n)
    local list, target = {}, g:image "drawn"
    for index = 1, n do
      list[index] = draw_of(g, index)
    end
    g:render("draw", { vertex = vertex, fragment = fragment, color = target, draws = list })
    return target
  end
end

dimension(
  "draws",
  { count = 3000 },
  draws(CORNERS, WHITE, function(_, index)
    return { vertices = 3, bind = { k = 1 / index } }
  end)
)

dimension(
  "meshes",
  { count = 500 },
  draws(PLACED, WHITE, function(g, index)
    return { mesh = g:mesh("m" .. index, { shape = "cube" }) }
  end)
)

dimension(
  "written by draws",
  {},
  draws(CORNERS, MARK, function(g, index)
    return { vertices = 3, bind = { to = g:buffer("b" .. index, { bytes = 4 }) } }
  end)
)

---- Groups ----

dimension(
  "groups",
  {},
  chain(function(g, _, image)
    return g:group("group", function()
      return filter(g, "p", image)
    end)
  end)
)

-- Lua allows about 190 C calls inside each other.
dimension("depth of groups", { count = 9, bounded = true }, function(g, n, first)
  local function nest(image, depth)
    return depth == 0 and image
      or g:group("g", function()
        return nest(filter(g, "p", image), depth - 1)
      end)
  end
  return chain(function(_, _, image)
    return nest(image, n)
  end)(g, 100, first)
end)

---- Shaders ----

dimension(
  "shaders",
  { count = 50 },
  filters(function(index)
    return { defines = { UNUSED = index } }
  end)
)

-- lavapipe compiles each as it is first dispatched, all within one batch.
dimension("inline shaders", {
  count = 100,
  flags = flags "--timeout 120",
  files = function(write, n)
    local line = 'glsl "uniform sampler2D a; vec4 shade(vec2 uv) { return texture(a, uv + 0.01) + $.0; }",'
    write("inline.lua", 'local glsl = require("weft").glsl\nreturn {\n' .. repeated(n, line, "\n") .. "\n}")
  end,
}, function(g, n, first, _, folder)
  local shaders = dofile(folder .. "/inline.lua")
  return chain(function(_, name, image, index)
    return filter(g, name, image, nil, shaders[index])
  end)(g, n, first)
end)

dimension("includes", {
  count = 300,
  bounded = true,
  files = function(write, n)
    for index = 1, n do
      write(index .. ".glsl", ("float f%d(float x) { return x + 1.0; }\n"):format(index))
    end
    write(
      "all.glsl",
      repeated(n, '#include "$.glsl"\n', "") .. "vec4 shade(vec2 uv) { return vec4(f1(uv.x)); }"
    )
  end,
}, function(g, _, _, _, folder)
  return g:filter("all", { shader = folder .. "/all.glsl" })
end)

dimension("table entries", { count = 100, bounded = true }, function(g, n)
  local paint = { signature = "float paint(float x)" }
  for index = 1, n do
    paint[index] = weft.glsl(("float paint(float x) { return x + %d.0; }"):format(index))
  end
  local shader = weft.glsl "vec4 shade(vec2 uv) { return vec4(paint(weft_pixel.x, uv.y)); }"
  return g:filter("painted", { shader = shader, functions = { paint = paint } })
end)

---- Mistakes ----

dimension(
  "warnings",
  { only = "check" },
  chain(function(g, name)
    g:warn("unused", name)
  end)
)

dimension(
  "mistakes",
  { status = 1 },
  chain(function(g, name, image)
    return sum(g, name, image, g:image("unwritten " .. name))
  end)
)

---- Ways to plan and to run ----

dimension("frames", {
  count = 2000,
  only = "run",
  flags = function(n)
    return "--frames " .. n
  end,
}, function(g, _, first)
  local own = g:image "trail"
  g:readback("read", own.previous, nothing)
  return sum(g, "trail", first, own.previous, { to = own })
end)

dimension("saved frames", {
  count = 200,
  only = "run",
  flags = function(n)
    return "--out '#.png' --frames " .. n
  end,
}, nothing)

dimension("tiles", { flags = flags "--device 0,0 --split tiles" }, filters(with_reach))

dimension(
  "crossings",
  { count = 300, flags = flags "--device 0,0 --split passes" },
  filters(function(index)
    return { device = 1 + index % 2 }
  end)
)

dimension("serial", { flags = flags "--serial" }, fan(nothing))

dimension("find-nan", { count = 300, only = "run", flags = flags "--find-nan" }, filters())

dimension("trace", { only = "run", flags = flags "--trace trace.json --stats stats.json" }, filters())

dimension("json", { only = "plan", flags = flags "--json" }, fan(nothing))

dimension("dot", { only = "plan", flags = flags "--dot" }, fan(nothing))

return dimensions
