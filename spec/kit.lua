-- What the specs share.
local assert = require "luassert"
local core = require "weft.core"
local lfs = require "lfs"
local weft = require "weft"

local kit = {}

kit.solid = weft.glsl "uniform vec4 value = vec4(1.0); vec4 shade(vec2 uv) { return value; }"
kit.copy = weft.glsl "uniform sampler2D source; vec4 shade(vec2 uv) { return texture(source, uv); }"
kit.add = weft.glsl [[
  uniform sampler2D source;
  uniform float amount = 1.0;
  vec4 shade(vec2 uv) { return texelFetch(source, weft_pixel, 0) + amount; }
]]

-- The ways to run a graph, which must all give the same pixels.
kit.modes = { {}, { serial = true }, { shuffle = 1 }, { shuffle = 2 } }

kit.thorough = os.getenv "WEFT_THOROUGH" == "1"

-- The folder of public sample files, if there is one.
local samples = os.getenv "WEFT_SAMPLES" or lfs.currentdir() .. "/../shared/samples"
kit.samples = lfs.attributes(samples .. "/expected.json") and samples or nil

-- An FFmpeg with libplacebo 7, which tools/test installs.
kit.ffmpeg = lfs.attributes ".tools/ffmpeg/bin/ffmpeg" and lfs.currentdir() .. "/.tools/ffmpeg/bin/ffmpeg"
  or nil

local features

-- Whether the device that the specs run on has all these features, by the names of `weft devices`.
function kit.has(...)
  if not features then
    features = {}
    for _, name in ipairs(kit.device().features) do
      features[name] = true
    end
  end
  for _, name in ipairs { ... } do
    if not features[name] then
      return false
    end
  end
  return true
end

-- What `weft.devices` says of that device.
function kit.device()
  local index = tonumber((os.getenv "WEFT_DEVICE" or ""):match "%d+")
  for _, device in ipairs(weft.devices()) do
    if device.index == index or not index and device.best then
      return device
    end
  end
end

-- `it` on a device with all these features, else `pending`.
function kit.needing(...)
  return require("busted")[kit.has(...) and "it" or "pending"]
end

-- For the spec of a refusal: `it` on a device that lacks one of these features. On any other there is nothing
-- to refuse, and so no spec.
function kit.lacking(...)
  return kit.has(...) and function() end or require("busted").it
end

function kit.here()
  return debug.getinfo(2, "l").currentline
end

function kit.graph(build, header)
  header = header or {}
  header.size, header.build = header.size or { 8, 4 }, build
  return weft.graph(header)
end

function kit.problem(fn, ...)
  local ok, problem = pcall(fn, ...)
  assert.is_false(ok, "expected a diagnostic")
  assert.is_table(problem, tostring(problem))
  return problem
end

-- How many graphs libweft is given while `fn` runs.
function kit.graphs_declared(fn)
  local real, count = core.graph, 0
  core.graph = function(...)
    count = count + 1
    return real(...)
  end
  local ok, problem = pcall(fn)
  core.graph = real
  assert(ok, problem)
  return count
end

-- A file that has only just been saved is read again by the next build.
function kit.let_settle(path)
  repeat
    local _, is_settled = core.stamp(path)
  until is_settled
  return path
end

function kit.named(list, name)
  for index, item in ipairs(list) do
    if item.name == name then
      return item, index
    end
  end
end

local function bytes_of(contents)
  return type(contents) == "string" and contents or contents:bytes()
end

-- The output "out" after some frames. It must be the same, bit for bit, in every mode.
function kit.result(build, frames, header)
  local graph, first = kit.graph(build, header), nil
  for index, mode in ipairs(kit.modes) do
    local run <close> = weft.run(graph, mode)
    run:step(frames)
    local contents = run:read "out"
    first = first or contents
    assert.is_true(bytes_of(first) == bytes_of(contents), "mode " .. index .. " differs from the default")
  end
  return first
end

function kit.assert_pixel(expected, pixels, x, y, tolerance)
  local actual = { pixels:at(x, y) }
  for channel, value in ipairs(expected) do
    assert.near(value, actual[channel], tolerance or 0, ("channel %d at (%d, %d)"):format(channel, x, y))
  end
end

-- `expected(x, y)` gives the first channels of every pixel.
function kit.assert_image(expected, pixels, tolerance)
  for index = 0, pixels.width * pixels.height - 1 do
    local x, y = index % pixels.width, index // pixels.width
    kit.assert_pixel({ expected(x, y) }, pixels, x, y, tolerance)
  end
end

-- SMPTE ST 2084, with white at 203 nits.
local M1, M2, C1, C2, C3 = 2610 / 16384, 2523 / 4096 * 128, 3424 / 4096, 2413 / 4096 * 32, 2392 / 4096 * 32

function kit.to_pq(light)
  local y = (light * 203 / 10000) ^ M1
  return ((C1 + C2 * y) / (1 + C3 * y)) ^ M2
end

function kit.from_pq(signal)
  local e = signal ^ (1 / M2)
  return (math.max(e - C1, 0) / (C2 - C3 * e)) ^ (1 / M1) * 10000 / 203
end

function kit.noise(size, seed)
  math.randomseed(seed or 1)
  return weft.pixels {
    size = size,
    fill = function()
      return math.random(), math.random(), math.random(), math.random()
    end,
  }
end

function kit.words(bytes)
  local words = { string.unpack(("I4"):rep(#bytes // 4), bytes) }
  words[#words] = nil
  return words
end

function kit.floats(bytes)
  local floats = {}
  for index = 1, #bytes // 4 do
    floats[index] = string.unpack("f", bytes, 4 * index - 3)
  end
  return floats
end

-- An assertion that numbers, or lists of them to any depth, are within a tolerance: by default, `usual`.
function kit.nearness(usual)
  local function assert_near(expected, actual, tolerance, place)
    if type(expected) == "number" then
      return assert.near(expected, actual, tolerance or usual, place)
    end
    for index, item in ipairs(expected) do
      assert_near(item, actual[index], tolerance, "number " .. index)
    end
  end
  return assert_near
end

function kit.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

function kit.quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

-- Runs a shell command, and returns its status, output and error output.
function kit.shell(command)
  local errors = os.tmpname()
  local pipe = assert(io.popen(("{ %s\n} 2>%s"):format(command, errors)))
  local output = pipe:read "a"
  local _, _, status = pipe:close()
  local error_output = kit.read(errors)
  os.remove(errors)
  return status, output, error_output
end

local Folder = {}
Folder.__index = Folder

function Folder:write(name, text)
  local path = self.path .. "/" .. name
  lfs.mkdir(path:match "^(.*)/")
  local file <close> = assert(io.open(path, "wb"))
  file:write(text)
  return path
end

function Folder:file(name)
  return self.path .. "/" .. name
end

function Folder:list(name)
  local names = {}
  for entry in lfs.dir(self:file(name or "")) do
    names[#names + 1] = entry:find "[^.]" and entry or nil
  end
  table.sort(names)
  return names
end

function Folder:shell(command)
  return kit.shell(("cd %s && %s"):format(kit.quote(self.path), command))
end

function Folder:__close()
  os.execute("rm -rf " .. kit.quote(self.path))
end

-- A temporary folder, with a space and an accent in its name.
function kit.folder()
  local path = os.tmpname()
  os.remove(path)
  path = path .. " é"
  assert(lfs.mkdir(path))
  return setmetatable({ path = path }, Folder)
end

return kit
