-- How fast each device copies: within its memory, to and from the host, and to the others.

local core = require "weft.core"
local filter = require "weft.declare.filter"
local graphs = require "weft.declare.graph"
local inline = require "weft.shader.inline"
local options = require "weft.base.options"
local pass = require "weft.declare.pass"
local run = require "weft.run"

local SIDE = 4096
local FRAMES = 12
local BYTES = SIDE * SIDE * 8
local COPY = "uniform sampler2D a; vec4 shade(vec2 uv) { return texelFetch(a, weft_pixel, 0); }"

---Runs what `declare` adds around two images, and returns gigabytes a second for a frame and for each pass.
---@param device integer[]
---@param declare fun(build: weft.Build, a: weft.Image, b: weft.Image)
---@return number frame
---@return table<string, number> passes
local function time(device, declare)
  local images = {}
  local graph = graphs.new {
    size = { SIDE, SIDE },
    build = function(g)
      images = {
        g:image("a", { clear = 0 }),
        g:image("b", { keep = not device[2] }),
      }
    end,
  }
  local settings = options.check(graph, { device = device }, "weft devices")
  function settings.decorate(build)
    declare(build, table.unpack(images))
  end
  local running <close> = run.start(graph, settings)
  local start = 0
  local rates = {}
  for _, count in ipairs { 3, FRAMES } do
    start = core.clock()
    for _ = 1, count do
      running:submit()
    end
    running:finish()
  end
  local frame_ms = (core.clock() - start) * 1e3 / FRAMES
  for _, each in ipairs(running:stats().passes) do
    rates[each.name] = each.gpu_ms and BYTES / math.max(each.gpu_ms, 1e-6) / 1e6
  end
  return BYTES / frame_ms / 1e6, rates
end

---@param index integer
---@param up boolean
---@param down boolean
---@return number
local function host_rate(index, up, down)
  return (
    time({ index }, function(build, a, b)
      if up then
        pass.add(build, "upload", { name = "up", to = a, always = true })
      end
      if down then
        pass.add(build, "download", { name = "down", from = b })
      end
    end)
  )
end

---@param from integer
---@param to integer
---@return table
local function crossing_between(from, to)
  local rate = time({ from, to }, function(build, a, b)
    local shader = inline.generated(COPY)
    filter.add(build, { name = "make", shader = shader, bind = { a = a }, to = b }, "weft devices")
    filter.add(
      build,
      { name = "use", shader = shader, bind = { a = b }, device = 2, always = true },
      "weft devices"
    )
  end)
  return { from = from, to = to, gbs = rate, direct = from == to and os.getenv "WEFT_THROUGH_HOST" ~= "1" }
end

---Adds the rates to each usable device, and returns those of the crossings, as a profile's `links`. A
---crossing from a device to itself is between two logical ones.
---@param devices table[]
---@return table[] crossings
return function(devices)
  local crossings = {}
  for _, device in ipairs(devices) do
    local index = device.index
    if not device.missing then
      local _, rates = time({ index }, function(build, a, b)
        filter.add(
          build,
          { name = "copy", shader = inline.generated(COPY), bind = { a = a }, to = b, always = true },
          "weft devices"
        )
      end)
      device.memory_gbs = 2 * rates.copy
      device.duplex_gbs = 2 * host_rate(index, true, true)
      device.upload_gbs = host_rate(index, true, false)
      device.download_gbs = host_rate(index, false, true)
    end
    for other = index + 1, device.missing and 0 or #devices do
      crossings[#crossings + 1] = not devices[other].missing and crossing_between(index, other - 1) or nil
    end
  end
  return crossings
end
