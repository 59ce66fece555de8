-- What must hold where a picture goes from one convention to another: alpha, curves, windows and sizes.
local fx = require "weft.fx"
local kit = require "spec.kit"
local still_kit = require "spec.still_kit"
local weft = require "weft"

local folder

local function to_srgb(v)
  return 1.055 * v ^ (1 / 2.4) - 0.055
end

local function flat(values, geometry)
  return ("--pattern constant:color=%s %s %d "):format(
    values,
    geometry or "4x4",
    select(2, values:gsub(",", "")) + 1
  )
end

local IDS = "--pattern checker:width=3:height=3:color1=1,1,1,10,0.75,1:color2=0,0,0,1000,0.25,2 12x12 6 "
  .. "--chnames R,G,B,Z,id,crypto00.r -d half -d Z=float -d id=uint32 -d crypto00.r=float "
  .. "--attrib cryptomatte/abc/name crypto --attrib owner Ada "

local FILES = {
  ["multiplied.exr"] = flat "0.125,0.125,0.125,0.5" .. "-d half",
  ["opaque.exr"] = flat "0,0,0,1" .. "-d half",
  ["plate.exr"] = flat "0,0,0" .. "-d half",
  ["straight.png"] = flat "0.6,0.6,0.6,0.4" .. "--attrib oiio:UnassociatedAlpha 1 -d uint8",
  ["opaque.png"] = flat "0.6,0.6,0.6,1" .. "-d uint8",
  ["ids.exr"] = IDS,
  ["position.exr"] = flat "1,2,3" .. "--chnames P.x,P.y,P.z -d float",
  ["overscan.exr"] = "--pattern fill:left=0,0,0,1:right=7,0,0,1 8x3 4 --origin -2+1 --fullsize 4x4+0+0 -d half",
  ["xyz.exr"] = flat "0.95046,1,1.08906"
    .. "-d float --attrib:type='float[8]' chromaticities 1,0,0,1,0,0,0.33333,0.33333",
}

local STRAIGHT = still_kit.from_srgb(0.6)

local CONFIG = [[
ocio_profile_version: 2
roles: { default: linear, scene_linear: linear }
displays: { monitor: [!<View> { name: plain, colorspace: video }] }
colorspaces:
  - !<ColorSpace> { name: linear }
  - !<ColorSpace> { name: bright, to_scene_reference: !<CDLTransform> { slope: [2, 2, 2] } }
  - !<ColorSpace> { name: video, to_scene_reference: !<ExponentTransform> { value: [2.4, 2.4, 2.4, 1] } }
]]

local SAME = weft.glsl "uniform sampler2D a; vec4 shade(vec2 uv) { return texture(a, uv); }"

local function input(g, name, options)
  options = options or {}
  options.file = folder:file(name)
  return g:input((name:gsub("%.", "_")), options)
end

local function filtered(g, image)
  return (g:filter("same", { shader = SAME, bind = { a = image }, size = image.size }))
end

-- Writes what `make` returns, an image and its options, to a file. Returns the warnings' messages.
local function write(name, make, size)
  local graph = weft.graph {
    build = function(g)
      g:output("color", make(g))
    end,
  }
  local run <close> = weft.run(graph, { outputs = { color = folder:file(name) }, size = size })
  run:render { count = 1 }
  local messages = {}
  for index, warning in ipairs(run:warnings()) do
    messages[index] = warning.message
  end
  return table.concat(messages, "\n")
end

local function passing(name, options, output_options)
  return function(g)
    return input(g, name, options), output_options
  end
end

local function filtering(name, output_options)
  return function(g)
    return filtered(g, input(g, name)), output_options
  end
end

local function assert_red(expected, name, tolerance, x, y)
  assert.near(expected, still_kit.raw(folder:file(name)):at(x or 0, y or 0), tolerance)
end

local function info(name)
  return still_kit.tool(folder, "oiiotool --info -v " .. name)
end

describe("a picture that is handed over #slow", function()
  lazy_setup(function()
    folder = kit.folder()
    folder:write("config.ocio", CONFIG)
    local commands = {}
    for name, arguments in pairs(FILES) do
      table.insert(commands, ("oiiotool --no-autopremult %s -o %s"):format(arguments, name))
    end
    still_kit.tool(folder, table.concat(commands, " && "))
  end)

  lazy_teardown(function()
    local _ <close> = folder
  end)

  it("gets the alpha that its new type of file holds, at any size", function()
    for _, size in ipairs { false, { 2, 2 } } do
      assert.equal("", write("a.png", passing "multiplied.exr", size or nil))
      assert_red(to_srgb(0.25), "a.png", 1 / 255)
      assert.equal("", write("a.exr", passing "straight.png", size or nil))
      assert_red(STRAIGHT * 0.4, "a.exr", 1e-3)
    end
    write("a.mov", passing("multiplied.exr", nil, { codec = "png" }))
    still_kit.tool(folder, "ffmpeg -v error -y -i a.mov -pix_fmt rgba b.png")
    assert_red(to_srgb(0.25), "b.png", 1 / 255)
    write("a.exr", passing "a.mov")
    assert_red(0.125, "a.exr", 2e-3)
  end)

  it("keeps raw values as they are", function()
    assert.equal("", write("a.exr", passing("straight.png", { space = "raw" })))
    assert_red(0.6, "a.exr", 1e-3)
  end)

  it("keeps its alpha through a filter, with a warning if the file holds the other kind", function()
    assert.matches('alpha = "premultiplied" to convert', write("a.png", filtering "multiplied.exr"))
    assert_red(to_srgb(0.125), "a.png", 1 / 255)
    assert.matches('alpha = "straight" to convert', write("a.exr", filtering "straight.png"))
    assert.matches("premultiplied", write("a.mov", filtering("multiplied.exr", { codec = "png" })))
    assert.equal("", write("a.png", filtering("multiplied.exr", { alpha = "premultiplied" })))
    assert.equal("", write("a.tif", filtering("straight.png", { bits = 32 })))
    assert.near(
      STRAIGHT * 0.4,
      still_kit.read(folder:file "a.tif", { alpha = "premultiplied" }):at(0, 0),
      1e-3
    )
  end)

  it("gives no warning for alpha that is not used, not written, or laid over a plate", function()
    assert.equal("", write("a.exr", filtering "opaque.png"))
    assert.equal("", write("a.png", filtering "opaque.exr"))
    assert.equal("", write("a.jpg", filtering "multiplied.exr"))
    for _, plate in ipairs { "plate.exr", "opaque.exr" } do
      local function over(g)
        return fx.composite(g, input(g, plate), input(g, "multiplied.exr"))
      end
      assert.equal("", write("a.png", over))
    end
  end)

  it("is premultiplied by fx.composite if it is straight", function()
    local function over(g)
      local picture = input(g, "straight.png")
      return fx.composite(g, picture, picture)
    end
    assert.equal("", write("a.exr", over))
    assert_red(STRAIGHT * 0.64, "a.exr", 1e-3)
    assert.equal("", write("a.png", over))
    assert_red(0.6, "a.png", 1 / 255)
    write("a.exr", function(g)
      return fx.composite(g, g:image("large", { size = { 6, 6 }, clear = 0 }), input(g, "straight.png"))
    end)
    assert_red(STRAIGHT * 0.4, "a.exr", 1e-3)
  end)

  it("is placed by its windows in fx.composite, also after a filter", function()
    write("a.exr", function(g)
      return fx.composite(
        g,
        input(g, "plate.exr"),
        filtered(g, input(g, "overscan.exr", { window = "data" }))
      )
    end)
    assert_red(0, "a.exr", 0, 1, 0)
    assert_red(3, "a.exr", 1e-2, 1, 1)
    assert_red(5, "a.exr", 1e-2, 3, 3)
    write("a.exr", function(g)
      return fx.composite(g, input(g, "overscan.exr", { window = "data" }), input(g, "opaque.exr"))
    end)
    local written = still_kit.read(folder:file "a.exr", { window = "data" })
    for x, expected in pairs { [1] = 1, [2] = 0, [5] = 0, [6] = 6 } do
      assert.near(expected, written:at(x, 0), 1e-2)
    end
  end)

  it("keeps its channels and attributes as a proxy, and blends no data", function()
    local function all(g)
      local beauty, layers = input(g, "ids.exr"), {}
      for _, name in ipairs { table.unpack(beauty.layer_names, 2) } do
        layers[name] = g:input(name, { file = beauty, layer = name })
      end
      return beauty, { layers = layers }
    end
    assert.equal("", write("a.exr", all, { 4, 4 }))
    for _, line in ipairs { "channel list: [^\n]*", "cryptomatte/abc/name[^\n]*" } do
      assert.equal(info("ids.exr"):match(line), info("a.exr"):match(line))
    end
    assert.matches("Ada", info "a.exr")
    still_kit.tool(
      folder,
      "oiiotool --native a.exr --ch Z,id,crypto00.r ids.exr --ch Z,id,crypto00.r --resample:interp=0 4x4 --fail 0 --diff"
    )
    write("a.exr", passing("ids.exr", { layer = "Z" }), { 8, 8 })
    for x = 0, 7 do
      local depth = still_kit.raw(folder:file "a.exr"):at(x, 0)
      assert.is_true(depth == 10 or depth == 1000)
    end
  end)

  it("keeps the names of a file's only layer", function()
    write("a.exr", passing "position.exr")
    assert.matches("P.x, P.y, P.z", info "a.exr", 1, true)
  end)

  it("is not adapted if it is in CIE XYZ", function()
    kit.assert_pixel({ 1, 1, 1 }, still_kit.read(folder:file "xyz.exr"), 0, 0, 1e-3)
    kit.assert_pixel({ 1, 1, 1 }, weft.pixels(folder:file "xyz.exr"), 0, 0, 1e-3)
  end)

  it("stays linear in a DPX", function()
    local gamma = still_kit.chunk("gAMA", (">I4"):pack(100000))
    folder:write("linear.png", still_kit.png({ "\51\51\51" }, gamma))
    write("a.dpx", passing "linear.png")
    assert.matches('dpx:Transfer: "Linear"', info "a.dpx")
    assert_red(0.2, "a.dpx", 1e-3)
  end)

  it("is refused if it is too small for JPEG 2000", function()
    assert.equal("limit", kit.problem(write, "a.jp2", passing "plate.exr").code)
  end)

  it("is refused by weft check if its type's module is missing", function()
    local build = assert(package.searchpath("weft.core", package.cpath)):match "^(.*)/lib/lua/"
    folder:write(
      "graph.lua",
      'return require("weft").graph { build = function(g) g:output("a", g:image("a", { clear = 0 })) end }'
    )
    local copy = [[mkdir -p bare/lib bare/bin && cp -a "$B"/lib/libweft.so* "$B"/lib/lua bare/lib &&
      cp "$B"/bin/weft bare/bin && ln -s "$B"/share bare &&
      cp -rs "$B"/lib/weft bare/lib && rm bare/lib/weft/imageio.so]]
    still_kit.tool(folder, ("B='%s' && %s"):format(build, copy))
    local status, output, errors =
      folder:shell "LD_LIBRARY_PATH=bare/lib:$LD_LIBRARY_PATH bare/bin/weft check graph.lua --out a.tif"
    assert.not_equal(0, status)
    assert.matches("unsupported.*needs OpenImageIO", output .. errors)
  end)

  describe("to fx.ocio", function()
    local function through(name, read, options, output_options)
      options.config = folder:file "config.ocio"
      return function(g)
        return filtered(g, fx.ocio(g, input(g, name, read), options)), output_options
      end
    end

    it("is warned of if a view's values would be encoded again", function()
      assert.matches("tags", write("a.png", through("plate.exr", {}, { from = "linear" })))
      assert.matches("tags", write("a.y4m", through("plate.exr", {}, { from = "linear", to = "video" })))
      assert.equal("", write("a.png", through("plate.exr", {}, { from = "linear" }, { tags = "srgb" })))
      assert.equal("", write("a.exr", through("plate.exr", {}, { from = "linear" })))
      assert.equal("", write("a.png", through("plate.exr", {}, { from = "linear", to = "bright" })))
      assert.equal("", write("a.png", through("plate.exr", {}, { from = "linear", inverse = true })))
    end)

    it("is warned of if it has been decoded already", function()
      assert.matches('"raw"', write("a.exr", through("opaque.png", {}, { from = "video", to = "linear" })))
      assert.equal(
        "",
        write("a.exr", through("opaque.png", { space = "raw" }, { from = "video", to = "linear" }))
      )
      assert.equal("", write("a.exr", through("opaque.png", {}, { from = "bright", to = "video" })))
      assert.equal("", write("a.exr", through("plate.exr", {}, { from = "video", to = "linear" })))
    end)
  end)
end)
