-- OpenEXR's layers, parts, windows and attributes. OpenImageIO makes the files, and reads those that Weft writes.
local kit = require "spec.kit"
local weft = require "weft"

local folder

local function oiiotool(arguments)
  local status, output, errors = folder:shell("oiiotool " .. arguments)
  assert.equal(0, status, errors .. output)
  return output
end

-- The arguments that make an image of one colour, from channels and values such as "R=1 G=0.5".
local function flat(channels, geometry)
  local names, values = {}, {}
  for name, value in channels:gmatch "(%S+)=(%S+)" do
    names[#names + 1], values[#values + 1] = name, value
  end
  local pattern = "--pattern constant:color=%s %s %d --chnames %s "
  return pattern:format(table.concat(values, ","), geometry or "4x2", #names, table.concat(names, ","))
end

local function part(name, channels, geometry)
  return flat(channels, geometry) .. ("--fullsize 4x2+0+0 --attrib oiio:subimagename %s "):format(name)
end

local function ramp(geometry)
  return ("--pattern fill:topleft=0,0,1:topright=1,0,2:bottomleft=0,1,3:bottomright=1,1,4 %s 3 "):format(
    geometry
  )
end

local AP0 = "--attrib:type='float[8]' chromaticities 0.7347,0.2653,0,1,0.0001,-0.077,0.32168,0.33767 "

local RENDER = flat [[
  R=1 G=2 B=3 A=0.5 Z=1000.125 diffuse.R=4 diffuse.G=5 diffuse.B=6 N.R=0 N.G=1 N.B=0 motion.u=7 motion.v=8
  crypto00.r=1e-30 crypto00.g=0.25 crypto00.b=-3e30 crypto00.a=0.75
]] .. "-d half -d Z=float -d crypto00.r=float -d crypto00.g=float -d crypto00.b=float -d crypto00.a=float "

local PARTS = part("depth", "Z=9")
  .. part("specular", "R=4 G=5 B=6", "2x1+1+1")
  .. part("rgba", "R=1 G=2 B=3 A=0.5")
  .. "--siappendall -d half "

local FILES = {
  render = RENDER .. "--attrib cryptomatte/abc/name crypto ",
  ["render-piz"] = RENDER .. "--compression piz ",
  ["render-tiles"] = RENDER .. "--tile 16 16 ",
  ["render-aces"] = RENDER .. AP0,
  parts = PARTS,
  ["parts-piz"] = PARTS .. "--compression piz ",
  blender = flat [[
    View.AO.R=9 View.AO.G=9 View.AO.B=9 View.Combined.R=1 View.Combined.G=2 View.Combined.B=3
    View.Combined.A=0.5 View.Depth.Z=7 View.Vector.X=1 View.Vector.Y=2 View.Vector.Z=3 View.Vector.W=4
    Other.AO.R=8 Other.AO.G=8 Other.AO.B=8
  ]] .. "-d float ",
  nuke = flat "albedo.red=9 albedo.green=9 albedo.blue=9 rgba.red=1 rgba.green=2 rgba.blue=3 rgba.alpha=0.5",
  lower = flat "a=0.5 b=3 g=2 r=1",
  renderman = flat "albedo.r=9 albedo.g=9 albedo.b=9 Ci.r=1 Ci.g=2 Ci.b=3 a=0.5",
  ["named-parts"] = part("albedo", "R=9 G=9 B=9 A=1")
    .. part("beauty", "beauty.R=1 beauty.G=2 beauty.B=3 beauty.A=0.5")
    .. "--siappendall ",
  views = part("depth_left", "Z=9")
    .. "--attrib view left "
    .. part("rgba_right", "R=4 G=5 B=6 A=1")
    .. "--attrib view right "
    .. part("rgba_left", "R=1 G=2 B=3 A=0.5")
    .. "--attrib view left --siappendall ",
  ids = flat "id=0.75" .. "-d uint32 ",
  overscan = ramp "8x6" .. "--origin -2-1 --fullsize 4x4+0+0 -d half ",
  ["box.1"] = flat("R=1 G=1 B=1 A=1", "2x2+1+1") .. "--fullsize 8x8+0+0 --attrib:type=float focus 1 -d half ",
  ["box.2"] = flat("R=2 G=2 B=2 A=1", "3x2+6+4") .. "--fullsize 8x8+0+0 --attrib:type=float focus 2 -d half ",
  plate = ramp "4x2" .. AP0 .. [[-d half --attrib PixelAspectRatio 2.0 --attrib reelName A001 \
    --attrib:type=timecode smpte:TimeCode 01:02:03:04 --attrib:type=rational FramesPerSecond 24000/1001 \
    --attrib:type=float gain 2 --attrib:type=int take 3 --attrib:type=float when 0.1 --attrib note 'été' \
    --attrib:type=matrix worldtocamera 1,0,0,0,0,1,0,0,0,0,1,0,5,6,7,1 ]],
  ramp = ramp "37x70" .. "-d half ",
  deep = flat "R=1 G=1 B=1 A=1 Z=1" .. "--deepen ",
}

local function file(name)
  return folder:file(name .. ".exr")
end

-- The pixels of an input with these options.
local function read(name, options, frames)
  local run <close> = weft.run(
    kit.graph(function(g)
      g:output("out", g:input("plate", options))
    end),
    { inputs = { plate = file(name) } }
  )
  run:step(frames)
  return run:read "out"
end

-- Renders a graph whose input "plate" is the file `from`, and returns its warnings.
local function render(from, to, build, frames)
  local run <close> = weft.run(kit.graph(build, { size = { 4, 2 } }), {
    inputs = { plate = from and file(from) },
    outputs = { out = to:find "%.%a+$" and folder:file(to) or file(to) },
  })
  run:render { count = frames or 1 }
  return run:warnings()
end

local function pass(from, to, input_options, output_options, frames)
  return render(from, to, function(g)
    g:output("out", g:input("plate", input_options), output_options)
  end, frames)
end

local function header(name)
  return oiiotool("--info -v " .. name .. ".exr")
end

local function assert_has(text, ...)
  for _, wanted in ipairs { ... } do
    assert.matches(wanted, text, 1, true)
  end
end

-- The values of the first pixel by channel, and the list of channels with their types.
local function first_pixel(name)
  local told = oiiotool(("--info -v --dumpdata %s.exr"):format(name))
  local list, next_value, values =
    told:match "channel list: ([^\n]*)", told:match "Pixel [^:]*:([^\n]*)":gmatch "%S+", {}
  for channel in list:gsub(" %b()", ""):gmatch "[^, ]+" do
    values[channel] = tonumber(next_value())
  end
  return values, list
end

local function assert_same_pixels(a, b)
  oiiotool(("--fail 0 --warn 0 %s.exr %s.exr --diff"):format(a, b))
end

local function doubled(g, image)
  local shader =
    weft.glsl "uniform sampler2D source; vec4 shade(vec2 uv) { return 2.0 * texture(source, uv); }"
  return g:filter("doubled", { shader = shader, bind = { source = image }, size = image.size })
end

describe("OpenEXR", function()
  lazy_setup(function()
    folder = kit.folder()
    local commands = {}
    for name, arguments in pairs(FILES) do
      commands[#commands + 1] = ("oiiotool %s -o %s.exr"):format(arguments, name)
    end
    local status, _, errors = folder:shell(table.concat(commands, " && "))
    assert.equal(0, status, errors)
  end)

  lazy_teardown(function()
    local _ <close> = folder
  end)

  describe("as an input", function()
    for _, name in ipairs { "render", "parts", "blender", "nuke", "lower", "renderman", "named-parts", "views" } do
      it("is its beauty by default, in the file " .. name, function()
        kit.assert_pixel({ 1, 2, 3, 0.5 }, weft.pixels(file(name)), 3, 1)
      end)
    end

    local function assert_reads(name, cases)
      local run <close> = weft.run(
        kit.graph(function(g)
          local plate = g:input("plate", { file = file(name) })
          for index, case in ipairs(cases) do
            local options = { file = plate, layer = case.layer, channels = case.channels }
            g:output("out" .. index, g:input("in" .. index, options))
          end
        end),
        {}
      )
      run:step()
      for index, case in ipairs(cases) do
        assert.same({ table.unpack(case) }, { run:read("out" .. index):at(1, 1) }, "case " .. index)
      end
    end

    for _, name in ipairs { "render", "render-piz", "render-tiles" } do
      it("gives layers and channels by name, in the file " .. name, function()
        local id, other_id = string.unpack("ff", string.pack("ff", 1e-30, -3e30))
        assert_reads(name, {
          { 4, 5, 6, 1, layer = "diffuse" },
          { 4, 5, 6, 1, layer = "Diffuse" },
          { 7, 8, 0, 1, layer = "motion" },
          { 1000.125, 1000.125, 1000.125, 1, layer = "depth" },
          { id, 0.25, other_id, 0.75, layer = "crypto00" },
          { 0.5, 0.5, 0.5, 1, channels = { "A" } },
          { 6, 1000.125, 1, 8, channels = { "diffuse.B", "Z", "R", "motion.v" } },
          { 6, 4, 0, 1, layer = "diffuse", channels = { "blue", "R" } },
        })
      end)
    end

    for _, name in ipairs { "parts", "parts-piz" } do
      it("gives parts by name, and channels of several, in the file " .. name, function()
        assert_reads(name, {
          { 9, 9, 9, 1, layer = "depth" },
          { 4, 5, 6, 1, layer = "specular" },
          { 1, 5, 9, 0.5, channels = { "R", "specular.G", "Z", "A" } },
        })
      end)
    end

    it("gives views, and Blender's layers by their endings", function()
      assert_reads("views", { { 4, 5, 6, 1, layer = "right" }, { 9, 9, 9, 1, layer = "depth" } })
      assert_reads("blender", {
        { 1, 2, 3, 0.5, layer = "View" },
        { 7, 7, 7, 1, layer = "Depth" },
        { 1, 2, 3, 4, layer = "Vector" },
        { 8, 8, 8, 1, layer = "Other.AO" },
      })
      local problem = kit.problem(read, "blender", { layer = "AO" })
      assert_has(problem.message, "Other.AO", "View.AO")
    end)

    it("gives integers as the floats that they equal", function()
      assert.near(0.75 * 2 ^ 32, read("ids", { layer = "id" }):at(0, 0), 256)
    end)

    it("lists its layers, with the beauty first", function()
      render("parts", "unused", function(g)
        local plate = g:input "plate"
        assert.same({ "rgba", "depth", "specular" }, { table.unpack(plate.layer_names) })
        g:output("out", plate)
      end)
    end)

    it("says what there is, for a name that there is not", function()
      local problem = kit.problem(read, "render", { layer = "specular" })
      assert.equal("bad-value", problem.code)
      assert.matches("exr_spec", problem.file)
      assert_has(problem.message, '"specular"', "diffuse", "crypto00")
      assert_has(kit.problem(read, "render", { channels = { "R", "Q" } }).message, '"Q"', "motion.u")
    end)

    it("is the only type of still that takes those names", function()
      weft.pixels({ size = { 1, 1 }, fill = 1 }):save(folder:file "plain.png")
      assert.equal("bad-value", kit.problem(read, "render", { layer = "" }).code)
      local problem = kit.problem(render, nil, "unused", function(g)
        g:output("out", g:input("plain", { file = folder:file "plain.png", layer = "diffuse" }))
      end)
      assert_has(problem.message, "plain.png", "layers")
    end)

    it("is refused if it is deep", function()
      local problem = kit.problem(read, "deep")
      assert.equal("unsupported", problem.code)
      assert_has(problem.message, "deep OpenEXR")
    end)

    it("has its colours converted from its primaries, and its data left alone", function()
      assert_reads("render-aces", { { 0, 1, 0, 1, layer = "N" }, { 7, 8, 0, 1, layer = "motion" } })
      -- The first row of the matrix from ACES2065-1 to Rec. 709.
      local red = 2.52169 * 4 - 1.13413 * 5 - 0.38756 * 6
      assert.near(red, read("render-aces", { layer = "diffuse" }):at(0, 0), 0.01)
    end)

    it("tells its attributes, by the common names where there are any", function()
      render("plate", "unused", function(g)
        local plate = g:input "plate"
        assert.same({
          timecode = "01:02:03:04",
          reel = "A001",
          fps = 24000 / 1001,
          pixel_aspect = 2,
          data_window = { 0, 0, 3, 1 },
          display_window = { 0, 0, 3, 1 },
          gain = 2,
          take = 3,
          when = 0.1,
          note = "été",
          worldToCamera = { 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1 },
          capDate = plate.metadata.capDate,
        }, plate.metadata)
        g:output("out", plate)
      end)
    end)

    it('is all its data window with window = "data"', function()
      local whole, shown = read("overscan", { window = "data" }), read "overscan"
      assert.same({ 8, 6, 4, 4 }, { whole.width, whole.height, shown.width, shown.height })
      kit.assert_pixel({ 1, 1, 4 }, whole, 7, 5)
      kit.assert_pixel({ 2 / 7, 1 / 5 }, shown, 0, 0, 1e-3)
    end)

    it("has room for the data window of every frame of a sequence", function()
      local second = read("box.#", { window = "data" }, 2)
      assert.same({ 8, 5 }, { second.width, second.height })
      kit.assert_image(function(x, y)
        return x >= 5 and y >= 3 and 2 or 0
      end, second)
    end)
  end)

  describe("passed straight through", function()
    it("keeps its values, its channels, its primaries and the types of its attributes", function()
      assert.same({}, pass("plate", "same"))
      assert_same_pixels("plate", "same")
      local function attributes(name)
        return header(name)
          :match "channel list.*"
          :gsub("\n *Software:[^\n]*", "")
          :gsub("\n *Exif:ImageHistory:[^\n]*", "")
      end
      assert.equal((attributes "plate"), (attributes "same"))
      assert_has(kit.read(file "same"), "gain\0float\0", "take\0int\0", "worldToCamera\0m44f\0")
    end)

    it("keeps overscan", function()
      pass("overscan", "same")
      assert_has(header "same", "8 x    6", "origin: x=-2, y=-1", "full/display size: 4 x 4")
      assert_same_pixels("overscan", "same")
    end)

    it("keeps the window and the attributes of each frame", function()
      pass("box.#", "same.#", nil, nil, 2)
      assert_has(header "same.1", "2 x    2", "origin: x=1, y=1", "focus: 1")
      assert_has(header "same.2", "3 x    2", "origin: x=6, y=4", "focus: 2")
      assert_same_pixels("box.2", "same.2")
    end)

    it("warns of the layers that it leaves behind, unless one was chosen", function()
      local warnings = pass("render", "same")
      assert.equal("unused", warnings[1].code)
      assert_has(warnings[1].message, "diffuse")
      assert.same({}, pass("render", "same", { layer = "diffuse" }))
      assert.same({ R = 4, G = 5, B = 6 }, (first_pixel "same"))
    end)

    it("takes the script's metadata over its own", function()
      pass(
        "plate",
        "same",
        nil,
        { metadata = { gain = 3, note = false, pixel_aspect = false, reel = "B002" } }
      )
      local told = header "same"
      assert_has(told, "gain: 3", "PixelAspectRatio: 1", 'reelName: "B002"', "take: 3")
      assert.not_matches("note", told)
      assert_has(kit.read(file "same"), "gain\0float\0")
    end)

    it("is converted if the output has a space", function()
      pass("render-aces", "converted", { layer = "diffuse" }, { space = "linear" })
      assert.not_matches("chromaticities", header "converted")
      assert.near(2.52169 * 4 - 1.13413 * 5 - 0.38756 * 6, first_pixel("converted").R, 0.01)
    end)
  end)

  describe("as an output", function()
    local function solid(g, name, format, value)
      return g:filter(name, { shader = kit.solid, bind = { value = value }, format = format })
    end

    it("has layers, each with the channels and the type of its image", function()
      render(nil, "layers", function(g)
        local ids = weft.glsl "uvec4 shade(vec2 uv) { return uvec4(0xc0000001u); }"
        g:output("out", solid(g, "beauty", "rgba16f", { 1, 2, 3, 0.5 }), {
          layers = {
            diffuse = solid(g, "diffuse", "rgba16f", { 4, 5, 6, 1 }),
            depth = solid(g, "depth", "r32f", { 1000.125, 0, 0, 0 }),
            mask = solid(g, "mask", "r8", { 1, 0, 0, 0 }),
            motion = solid(g, "motion", "rg16f", { 7, 8, 0, 0 }),
            id = g:filter("id", { shader = ids, format = "r32ui" }),
          },
          compression = "none",
        })
      end)
      local values, list = first_pixel "layers"
      assert_has(
        list,
        "R (half)",
        "diffuse.A (half)",
        "depth.Z (float)",
        "mask.Y (half)",
        "motion.V (half)",
        "id.Y (uint)"
      )
      assert.same({ 1, 0.5, 5, 1000.125, 1, 8 }, {
        values.R,
        values.A,
        values["diffuse.G"],
        values["depth.Z"],
        values["mask.Y"],
        values["motion.V"],
      })
      assert_has(kit.read(file "layers"), string.pack("<I4", 0xc0000001):rep(4))
      pass("layers", "again", { layer = "id" }, { compression = "none" })
      assert_has(kit.read(file "again"), string.pack("<I4", 0xc0000001):rep(4))
    end)

    it("keeps the layers of a render as they are, beside a beauty that has changed", function()
      render("render", "layers", function(g)
        local plate, layers = g:input "plate", {}
        for _, name in ipairs { "diffuse", "N", "crypto00" } do
          layers[name] = g:input(name, { file = plate, layer = name })
        end
        g:output("out", doubled(g, plate), { layers = layers, space = "acescg" })
      end)
      local values, list = first_pixel "layers"
      assert_has(list, "crypto00.r (float)", "N.G (half)")
      assert.not_matches("N.A", list, 1, true)
      assert.same({ 0, 1, 0.25 }, { values["N.R"], values["N.G"], values["crypto00.g"] })
      -- The first row of the matrix from Rec. 709 to ACEScg.
      assert.near(0.6131 * 4 + 0.3395 * 5 + 0.0474 * 6, values["diffuse.R"], 0.01)
      assert_has(header "layers", 'cryptomatte/abc/name: "crypto"', "chromaticities: 0.713")
    end)

    it("needs what feeds its layers, also with no file to write", function()
      local graph = kit.graph(function(g)
        local layers = { mask = g:filter("mask", { shader = kit.solid }) }
        g:output("out", g:filter("beauty", { shader = kit.solid }), { layers = layers })
      end)
      assert.same({}, weft.check(graph))
    end)

    it("refuses layers of another size, and a type of file that has none", function()
      local function write(to, size)
        render(nil, to, function(g)
          local layer = g:filter("layer", { shader = kit.solid, size = size })
          g:output("out", g:filter("beauty", { shader = kit.solid }), { layers = { mask = layer } })
        end)
      end
      assert.equal("bad-value", kit.problem(write, "layers", { 3, 3 }).code)
      assert.equal("unsupported", kit.problem(write, "layers.png").code)
      assert.equal("unsupported", kit.problem(write, "layers.mov").code)
    end)

    it("has the compression that is asked for", function()
      local lossy, names, checks = { b44 = true, b44a = true, dwaa = true, dwab = true }, {}, {}
      for name in ("none rle zips zip piz pxr24 b44 b44a dwaa dwab"):gmatch "%S+" do
        pass("ramp", name, nil, { compression = name })
        names[#names + 1] = name .. ".exr"
        local bound = lossy[name] and 0.05 or 0
        checks[#checks + 1] = ("--fail %g --warn %g ramp.exr %s.exr --diff"):format(bound, bound, name)
      end
      local told = oiiotool("--info -v " .. table.concat(names, " "))
      for _, name in ipairs(names) do
        assert.matches(('compression: "%s["%%:]'):format(name:match "^%w+"), told)
      end
      assert.not_matches("FAILURE", oiiotool(table.concat(checks, " ")))
    end)

    it("is smaller at a lower quality of DWA", function()
      pass("ramp", "fine", nil, { compression = "dwaa", quality = 100 })
      pass("ramp", "coarse", nil, { compression = "dwaa", quality = 40 })
      assert.is_true(#kit.read(file "coarse") < #kit.read(file "fine"))
      assert.equal("unused", pass("ramp", "fine", nil, { quality = 40 })[1].code)
    end)

    it("refuses a compression that it does not have, where the output is declared", function()
      local problem = kit.problem(pass, "ramp", "unused", nil, { compression = "lzw" })
      assert.equal("bad-value", problem.code)
      assert.matches("exr_spec", problem.file)
    end)

    it("has the windows of an input that was read as its data window, after a filter too", function()
      render("overscan", "windows", function(g)
        g:output("out", doubled(g, g:input("plate", { window = "data" })))
      end)
      assert_has(header "windows", "8 x    6", "origin: x=-2, y=-1", "full/display size: 4 x 4")
      oiiotool "--fail 0 overscan.exr --mulc 2 windows.exr --ch R,G,B --diff"
    end)

    it("is whole after a filter of the display window, which may have put something anywhere", function()
      render("box.1", "windows", function(g)
        g:output("out", doubled(g, g:input "plate"))
      end)
      assert_has(header "windows", "8 x    8")
    end)

    it("is cropped to a data window that the script gives", function()
      pass("ramp", "windows", nil, { metadata = { data_window = { 3, 20, 10, 59 } } })
      assert_has(header "windows", "8 x   40", "origin: x=3, y=20", "full/display size: 37 x 70")
      oiiotool "--fail 0 ramp.exr --crop 8x40+3+20 windows.exr --ch R,G,B --diff"
      local outside = { metadata = { data_window = { 30, 0, 40, 9 } } }
      assert.equal("bad-value", kit.problem(pass, "ramp", "windows", nil, outside).code)
    end)

    it("has a timecode, a reel, a rate and a pixel aspect in the standard attributes", function()
      local metadata =
        { timecode = "10:00:00:23", reel = "A001", fps = 23.976, pixel_aspect = 1.5, isoSpeed = 800 }
      render(nil, "tagged", function(g)
        g:output("out", g:filter("solid", { shader = kit.solid }), { metadata = metadata })
      end)
      local standard =
        { "smpte:TimeCode: 10:00:00:23", "framesPerSecond: 24000/1001", "PixelAspectRatio: 1.5" }
      assert_has(header "tagged", 'reelName: "A001"', table.unpack(standard))
      assert_has(kit.read(file "tagged"), "isoSpeed\0float\0")
    end)
  end)
end)
