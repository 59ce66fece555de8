-- Encodings, LUTs and headroom.
local fx = require "weft.fx"
local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local function flat(colour)
  return weft.pixels { size = { 1, 1 }, fill = colour }
end

local function read(input, options)
  local run <close> = weft.run(
    kit.graph(function(g)
      g:output("out", g:input("plate", options))
    end),
    { inputs = { plate = input } }
  )
  run:step()
  return run:read "out"
end

local function write(colour, path, options)
  local run <close> = weft.run(
    kit.graph(function(g)
      g:output("out", g:image("plate", { data = flat(colour) }), options)
    end),
    { outputs = { out = path } }
  )
  run:render()
end

describe("a colour space", function()
  local folder

  before_each(function()
    folder = kit.folder()
  end)

  after_each(function()
    folder:__close()
  end)

  local function each(curve, colour)
    return { curve(colour[1]), curve(colour[2]), curve(colour[3]) }
  end

  local function srgb(light)
    return light <= 0.0031308 and 12.92 * light or 1.055 * light ^ (1 / 2.4) - 0.055
  end

  -- The matrices are those of ITU-R BT.2087, SMPTE EG 432-1 and the ACES project.
  local LIGHT = { 0.8, 0.3, 0.002, 1 }
  local function mixed(rows)
    return each(function(row)
      return row[1] * LIGHT[1] + row[2] * LIGHT[2] + row[3] * LIGHT[3]
    end, rows)
  end
  local WIDE = mixed { { 0.6274, 0.3293, 0.0433 }, { 0.0691, 0.9195, 0.0114 }, { 0.0164, 0.0880, 0.8956 } }
  local STORED = {
    raw = LIGHT,
    linear = LIGHT,
    srgb = each(srgb, LIGHT),
    rec709 = each(function(light)
      return light ^ (1 / 2.4)
    end, LIGHT),
    p3 = each(srgb, mixed { { 0.8225, 0.1775, 0 }, { 0.0332, 0.9668, 0 }, { 0.0171, 0.0724, 0.9105 } }),
    acescg = mixed { { 0.6131, 0.3395, 0.0474 }, { 0.0702, 0.9164, 0.0134 }, { 0.0206, 0.1096, 0.8698 } },
    pq = each(kit.to_pq, WIDE),
    hlg = each(function(light)
      local luminance = 0.203 * (0.2627 * WIDE[1] + 0.6780 * WIDE[2] + 0.0593 * WIDE[3])
      local scene = 0.203 * light * luminance ^ (-0.2 / 1.2)
      return scene <= 1 / 12 and math.sqrt(3 * scene)
        or 0.17883277 * math.log(12 * scene - 0.28466892) + 0.55991073
    end, WIDE),
  }

  for space, stored in pairs(STORED) do
    it("follows its standard, out and in, on the GPU and on the host: " .. space, function()
      write(LIGHT, folder:file "gpu.png", { space = space, bits = 16 })
      flat(LIGHT):save(folder:file "host.png", { space = space, bits = 16 })
      for _, path in ipairs { folder:file "gpu.png", folder:file "host.png" } do
        kit.assert_pixel(stored, weft.pixels(path, { space = "raw" }), 0, 0, 3e-4)
        kit.assert_pixel(LIGHT, read(path, { space = space }), 0, 0, 5e-4)
        kit.assert_pixel(LIGHT, weft.pixels(path, { space = space }), 0, 0, 5e-4)
      end
    end)
  end

  it("puts white where BT.2408 does", function()
    for space, signal in pairs { pq = 0.5807, hlg = 0.75 } do
      write({ 1, 1, 1, 1 }, folder:file "white.png", { space = space })
      kit.assert_pixel({ signal }, weft.pixels(folder:file "white.png", { space = "raw" }), 0, 0, 2e-4)
    end
  end)

  it("is read from an EXR's chromaticities", function()
    write(LIGHT, folder:file "aces.exr", { space = "acescg", bits = 32 })
    kit.assert_pixel(STORED.acescg, read(folder:file "aces.exr", { space = "raw" }), 0, 0, 3e-4)
    kit.assert_pixel(LIGHT, read(folder:file "aces.exr"), 0, 0, 1e-4)
  end)

  it("agrees with OpenColorIO", function()
    if kit.shell "command -v ocioconvert && command -v oiiotool" ~= 0 then
      return pending "needs ocioconvert and oiiotool"
    end
    local TO_XYZ = "!<MatrixTransform> {matrix: [0.412391, 0.357584, 0.180481, 0, 0.212639, 0.715169, 0.072192, 0, "
      .. "0.019331, 0.119195, 0.950532, 0, 0, 0, 0, 1]}"
    -- Its displays take 1.0 as 100 nits.
    for space, case in pairs {
      srgb = { 1, "DISPLAY - CIE-XYZ-D65_to_sRGB" },
      rec709 = { 1, "DISPLAY - CIE-XYZ-D65_to_REC.1886-REC.709" },
      pq = { 2.03, "DISPLAY - CIE-XYZ-D65_to_REC.2100-PQ" },
      hlg = { 2.03, "DISPLAY - CIE-XYZ-D65_to_REC.2100-HLG-1000nit" },
      acescg = { 1, "UTILITY - ACES-AP1_to_CIE-XYZ-D65_BFD, direction: inverse" },
    } do
      folder:write(
        "config.ocio",
        table.concat({
          "ocio_profile_version: 2.1",
          "roles: {default: light}",
          "colorspaces:",
          "  - !<ColorSpace> {name: light}",
          ("  - !<ColorSpace> {name: file, from_scene_reference: !<GroupTransform> {children: [%s, %s]}}"):format(
            TO_XYZ,
            "!<BuiltinTransform> {style: " .. case[2] .. "}"
          ),
        }, "\n")
      )
      flat({ LIGHT[1] * case[1], LIGHT[2] * case[1], LIGHT[3] * case[1], 1 }):save(folder:file "light.exr")
      local status, _, errors = folder:shell "OCIO=config.ocio ocioconvert light.exr light theirs.exr file"
      assert.equal(0, status, errors)
      write(LIGHT, folder:file "ours.exr", { space = space })
      local theirs = weft.pixels(folder:file "theirs.exr", { space = "raw" })
      kit.assert_pixel(
        { theirs:at(0, 0) },
        weft.pixels(folder:file "ours.exr", { space = "raw" }),
        0,
        0,
        5e-4
      )
    end
    -- Red in Rec. 2020, by the inverse of BT.2087's matrix.
    local tagged =
      "oiiotool --pattern constant:color=1,0,0 1x1 3 -d float --attrib:type=float[8] chromaticities "
    assert.equal(0, (folder:shell(tagged .. "0.708,0.292,0.170,0.797,0.131,0.046,0.3127,0.3290 -o wide.exr")))
    kit.assert_pixel({ 1.6605, -0.1246, -0.0182 }, read(folder:file "wide.exr"), 0, 0, 2e-4)
  end)
end)

describe("headroom", function()
  it("reaches shaders and bound functions from the option and from the flag", function()
    local folder <close> = kit.folder()
    folder:write(
      "graph.lua",
      [[
      local weft = require "weft"
      return weft.graph { size = { 1, 1 }, build = function(g)
        local shader = weft.glsl "uniform float told; vec4 shade(vec2 uv) { return vec4(weft_headroom, told, 0, 1); }"
        g:output("out", g:filter("f", { shader = shader, bind = { told = function(frame) return frame.headroom end } }))
      end }
    ]]
    )
    for flag, value in pairs { [""] = 1, ["--headroom 2.5"] = 2.5 } do
      assert.equal(0, (folder:shell("weft run . --out out.exr " .. flag)))
      kit.assert_pixel({ value, value }, weft.pixels(folder:file "out.exr"), 0, 0)
    end
    assert.equal("bad-value", kit.problem(weft.run, folder.path, { headroom = 0.5 }).code)
  end)
end)

describe("fx.lut", function()
  local function graded(path, colour, options)
    local run <close> = weft.run(
      kit.graph(function(g)
        g:output("out", fx.lut(g, g:image("plate", { data = flat(colour) }), g:input "lut", options))
      end),
      { inputs = { lut = path } }
    )
    run:step()
    return run:read "out"
  end

  it("gives OpenColorIO's values for the sample files", function()
    if not kit.samples then
      return pending "needs the folder that WEFT_SAMPLES names"
    end
    for name, expected in pairs(json.decode(kit.read(kit.samples .. "/expected.json")).cube_at_025_05_075) do
      local actual = { graded(kit.samples .. "/" .. name, { 0.25, 0.5, 0.75, 1 }):at(0, 0) }
      for channel, value in ipairs(expected) do
        assert.near(value, actual[channel], 2e-5 * math.max(1, value), name)
      end
    end
  end)

  -- Only the last corner is lit: a tetrahedron gives it the least coordinate, and a cube would give their
  -- product.
  local CORNER = 'TITLE "corner"\n# a comment\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 2 2 2\n'
    .. ("0 0 0\n"):rep(7)
    .. "1 .5 1e-1\n"

  it("is tetrahedral, within the file's domain, however the file was saved", function()
    local folder <close> = kit.folder()
    for name, text in pairs {
      ["a.cube"] = CORNER,
      ["b é.CUBE"] = "\239\187\191" .. CORNER:gsub("\n", " \r\n"):lower():sub(1, -3),
    } do
      kit.assert_pixel(
        { 0.25, 0.125, 0.025, 0.5 },
        graded(folder:write(name, text), { 1, 0.5, 1.5, 0.5 }),
        0,
        0,
        1e-6
      )
    end
  end)

  it("works on encoded values with `space`, and mixes by `strength`", function()
    local folder <close> = kit.folder()
    local halve = folder:write("halve.cube", "LUT_1D_SIZE 2\n0 0 0\n0.5 0.5 0.5")
    local pixels = graded(halve, { 2, 2, 2, 1 }, { space = "pq", strength = 0.5 })
    kit.assert_pixel({ 1 + kit.from_pq(kit.to_pq(2) / 2) / 2 }, pixels, 0, 0, 1e-3)
  end)

  it("names the file and line of a wrong row count, and refuses a huge size at once", function()
    local folder <close> = kit.folder()
    for index, case in ipairs {
      { CORNER .. "\n1 1 1\n", "bad-file", 15 },
      { (CORNER:gsub("0 0 0\n1", "1")), "bad-file", 12 },
      { CORNER:gsub("1e%-1", "nan"), "bad-file", 13 },
      { CORNER:gsub("SIZE 2", "SIZE 4096"), "limit", 3 },
      { "\137PNG\0\0", "bad-file", 1 },
    } do
      local path = folder:write(index .. ".cube", case[1])
      local problem = kit.problem(graded, path, 0)
      assert.same({ case[2], path, case[3] }, { problem.code, problem.file, problem.line })
    end
  end)
end)
