local kit = require "spec.kit"
local squares = require "spec.squares_kit"
local still_kit = require "spec.still_kit"
local weft = require "weft"

local folder

before_each(function()
  folder = kit.folder()
end)

after_each(function()
  folder:__close()
end)

local function linear(byte)
  return still_kit.from_srgb(byte / 255)
end

-- A square of that size, whose one texture is a row of these texels.
local function model(material, texels, sampler, width)
  return squares.write(folder, { { material = 1, scale = { width or 1, 1, 1 } } }, {
    materials = { material },
    images = { squares.picture(folder, "row.tga", #texels // 4, 1, texels) },
    textures = { { source = 0, sampler = sampler and 0 } },
    samplers = sampler and { sampler },
  })
end

local function show(file, expression, width, draw)
  return (
    squares.run({ width or 1, 1 }, function(g)
      draw = draw or {}
      draw.mesh = g:mesh("square", { file = file })
      squares.draw(g, draw, { fragment = squares.fragment(expression) })
    end)
  )
end

local TEXEL, MAP = "\51\102\204\153", { index = 0 }
local R, G, B, A = 0.2, 0.4, 0.8, 0.6

describe("weft_material", function()
  it("has glTF's defaults for what a file leaves out", function()
    local file = model({ name = "bare" }, TEXEL)
    kit.assert_pixel({ 1, 1, 1.5, 1 }, show(file, "vec4(m.metallic, m.roughness, m.ior, m.specular)"), 0, 0)
    local off = "vec4(m.clearcoat, m.transmission, m.sheen_color.r, m.unlit || m.double_sided)"
    kit.assert_pixel({ 0, 0, 0, 0 }, show(file, off), 0, 0)
  end)

  it("multiplies each extension's factors by the channels that it names", function()
    local file = model({
      doubleSided = true,
      extensions = {
        KHR_materials_clearcoat = {
          clearcoatFactor = 0.5,
          clearcoatTexture = MAP,
          clearcoatRoughnessFactor = 0.25,
          clearcoatRoughnessTexture = MAP,
          clearcoatNormalTexture = { index = 0, scale = 2 },
        },
        KHR_materials_sheen = {
          sheenColorFactor = { 1, 0.5, 1 },
          sheenColorTexture = MAP,
          sheenRoughnessFactor = 0.5,
          sheenRoughnessTexture = MAP,
        },
        KHR_materials_transmission = { transmissionFactor = 0.75, transmissionTexture = MAP },
        KHR_materials_ior = { ior = 2 },
        KHR_materials_specular = {
          specularFactor = 0.25,
          specularTexture = MAP,
          specularColorFactor = { 2, 1, 1 },
          specularColorTexture = MAP,
        },
      },
    }, TEXEL)
    local x, y, z = 2 * (2 * R - 1), 2 * (2 * G - 1), 2 * B - 1
    local length = math.sqrt(x * x + y * y + z * z)
    for expression, expected in pairs {
      ["vec4(m.clearcoat, m.clearcoat_roughness, m.transmission, m.ior)"] = { R / 2, G / 4, R * 0.75, 2 },
      ["vec4(m.clearcoat_normal, m.double_sided)"] = { x / length, y / length, z / length, 1 },
      ["vec4(m.sheen_color, m.sheen_roughness)"] = { linear(51), linear(102) / 2, linear(204), A / 2 },
      ["vec4(m.specular_color, m.specular)"] = { 2 * linear(51), linear(102), linear(204), A / 4 },
    } do
      kit.assert_pixel(expected, show(file, expression), 0, 0, 5e-3)
    end
  end)

  it("makes a metal or a plastic of specular and glossiness, which reflects as much", function()
    local REFLECTION = "vec4(mix(0.04 * m.specular_color, m.base_color.rgb, m.metallic), m.roughness)"
    for _, case in ipairs {
      { diffuse = { 0, 0, 0, 1 }, specular = { 1, 0.77, 0.34 }, metallic = 1 },
      { diffuse = { 0.8, 0.1, 0.1, 1 }, specular = { 0.04, 0.04, 0.04 }, metallic = 0 },
      { diffuse = { 0.5, 0.5, 0.5, 1 }, specular = { 0, 0.01, 0.02 }, metallic = 0 },
    } do
      local glossy = { diffuseFactor = case.diffuse, specularFactor = case.specular, glossinessFactor = 0.75 }
      local file = model({ extensions = { KHR_materials_pbrSpecularGlossiness = glossy } }, TEXEL)
      local r, g, b = table.unpack(case.specular)
      kit.assert_pixel({ r, g, b, 0.25 }, show(file, REFLECTION), 0, 0, 1e-3)
      kit.assert_pixel({ case.metallic }, show(file, "vec4(m.metallic)"), 0, 0, 1e-3)
    end
  end)

  it("takes a draw's own factors, and leaves the other draws theirs", function()
    local file = model({ pbrMetallicRoughness = { roughnessFactor = 0.25 } }, TEXEL)
    local pixels = squares.run({ 2, 1 }, function(g)
      local mesh = g:mesh("square", { file = file })
      squares.draw(g, {
        { mesh = mesh, material = { roughness = 0.75, transmission = 0.5 } },
        { mesh = mesh, material = { ior = 2 }, transform = weft.math.translate { 1, 0, 0 } },
      }, { fragment = squares.fragment "vec4(m.roughness, m.transmission, m.ior, 1)" })
    end)
    kit.assert_pixel({ 0.75, 0.5, 1.5 }, pixels, 0, 0)
    kit.assert_pixel({ 0.25, 0, 2 }, pixels, 1, 0)
  end)
end)

describe("a texture", function()
  local RAMP = "\0\0\0\255\255\0\0\255"
  local NEAREST, LINEAR, NEAREST_MIPS, LINEAR_MIPS = 9728, 9729, 9984, 9987

  local function row(map, sampler, width, texels)
    local file = model({ occlusionTexture = map }, texels or RAMP, sampler, width)
    local pixels, values = show(file, "vec4(m.occlusion)", width), {}
    for x = 1, width do
      values[x] = math.floor(pixels:at(x - 1, 0) * 20 + 0.5) / 20
    end
    return values
  end

  it("is magnified, minified and given mips as its sampler says", function()
    local CLAMP = 33071
    assert.same({ 0, 0, 1, 1 }, row(MAP, { magFilter = NEAREST, minFilter = LINEAR_MIPS }, 4))
    assert.same({ 0, 0.25, 0.75, 1 }, row(MAP, { magFilter = LINEAR, minFilter = NEAREST, wrapS = CLAMP }, 4))
    -- The one pixel lies in the middle of four texels, of which the outer two are red.
    local ends = "\255\0\0\255\0\0\0\255\0\0\0\255\255\0\0\255"
    assert.same({ 0 }, row(MAP, { minFilter = LINEAR }, 1, ends))
    assert.same({ 0.5 }, row(MAP, { minFilter = NEAREST_MIPS }, 1, ends))
  end)

  it("follows its transform, and the second set of coordinates with no word in the shaders", function()
    local sampler = { magFilter = NEAREST, minFilter = NEAREST }
    assert.same({ 1, 1, 0, 0 }, row({ index = 0, texCoord = 1 }, sampler, 4))
    local moved = { KHR_texture_transform = { scale = { 2, 1 }, offset = { 0.5, 0 } } }
    assert.same({ 1, 0, 1, 0 }, row({ index = 0, extensions = moved }, sampler, 4))
  end)
end)

describe("a mesh's materials", function()
  it("can be read by any pass, with their textures", function()
    local moved = { KHR_texture_transform = { offset = { 0.5, 0 } } }
    local file = model({
      alphaMode = "MASK",
      alphaCutoff = 0.25,
      pbrMetallicRoughness = { baseColorTexture = { index = 0, extensions = moved } },
      extensions = { KHR_materials_ior = { ior = 2 } },
    }, "\0\0\0\255" .. TEXEL)
    local pixels = squares.run({ 1, 1 }, function(g)
      local mesh = g:mesh("square", { file = file })
      local baked = g:filter("bake", {
        format = "rgba32f",
        bind = { Parts = mesh.parts, Materials = mesh.materials, maps = mesh.textures },
        shader = weft.glsl [=[
          #include "weft/mesh.glsl"
          readonly buffer Parts { WeftPart parts[]; };
          readonly buffer Materials { WeftFactors materials[]; };
          uniform sampler2D maps[];
          vec4 shade(vec2 uv) {
            WeftFactors m = materials[parts[0].material];
            float blue = textureLod(maps[0], map_uv(m, MAP_BASE_COLOR, vec2(0.25), uv), 0.0).b;
            return vec4(blue, m.ior + m.alpha_cutoff * m.alpha_mode, m.maps[MAP_BASE_COLOR], m.maps[MAP_HEIGHT]);
          }
        ]=],
      })
      g:output("out", baked)
    end)
    kit.assert_pixel({ linear(204), 2.25, 0, -1 }, pixels, 0, 0, 5e-3)
  end)

  it("are those of the variant that is chosen, and `transmits` picks by them", function()
    local glass = { extensions = { KHR_materials_transmission = { transmissionFactor = 1 } } }
    local mapped = { KHR_materials_variants = { mappings = { { material = 1, variants = { 0 } } } } }
    local file = squares.write(folder, { { material = 1, extensions = mapped } }, {
      materials = { { name = "plain" }, glass },
      extensionsUsed = { "KHR_materials_variants" },
      extensions = { KHR_materials_variants = { variants = { { name = "Glass" } } } },
    })
    local function build(variant, transmits)
      return function(g)
        local mesh = g:mesh("square", { file = file, variant = variant })
        assert.same({ "Glass" }, mesh.variants)
        squares.draw(g, { mesh = mesh, transmits = transmits })
      end
    end
    kit.assert_pixel({ 1 }, squares.run({ 1, 1 }, build("Glass", true)), 0, 0)
    kit.assert_pixel({ 0 }, squares.run({ 1, 1 }, build("Glass", false)), 0, 0)
    kit.assert_pixel({ 0 }, squares.run({ 1, 1 }, build(nil, true)), 0, 0)
    assert.equal("bad-value", kit.problem(weft.plan, kit.graph(build "glass")).code)
  end)
end)
