-- What an OBJ file and its materials say is what Weft shows.
local kit = require "spec.kit"
local lfs = require "lfs"
local read_model = require "weft.media.model"
local weft = require "weft"

local CORNERS = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
local SQUARE = CORNERS .. "usemtl a\nf 1/1 2/2 3/3 4/4\n"

local floats = kit.floats

local assert_near = kit.nearness(1e-5)

describe("an OBJ file", function()
  local folder

  before_each(function()
    folder = kit.folder()
  end)

  after_each(function()
    folder:__close()
  end)

  local function read(text)
    return read_model(folder:write("model.obj", text))
  end

  local function write_square(statements, header)
    folder:write("a.mtl", (header or "") .. "newmtl a\n" .. statements)
    return folder:write("model.obj", "mtllib a.mtl\n" .. SQUARE)
  end

  local function material(statements, header)
    local scene = read_model(write_square(statements, header))
    return scene.materials[1], scene.warnings
  end

  -- A picture two pixels wide.
  local function picture(name, left, right)
    local function fill(x)
      return table.unpack(x == 0 and left or right or left)
    end
    weft.pixels({ size = { 2, 1 }, fill = fill }):save(folder:file(name), { space = "raw" })
  end

  local function show(statements, expression)
    local file = write_square(statements)
    return kit.result(function(g)
      local color = g:image("color", { format = "rgba32f" })
      g:render("draw", {
        color = color,
        draws = { mesh = g:mesh("scene", { file = file }) },
        vertex = weft.glsl "out vec2 uv; void main() { uv = weft_uv; gl_Position = vec4(weft_position.xy, 0.5, 1); }",
        fragment = weft.glsl(
          ("in vec2 uv; out vec4 color; void main() { WeftMaterial m = weft_material(uv); color = %s; }"):format(
            expression
          )
        ),
      })
      g:output("out", color)
    end, 1, { size = { 2, 1 } })
  end

  it("is drawn with its cut-out, normal and PBR maps", function()
    picture("leaf.png", { 1, 1, 1, 0 }, { 0, 0, 0, 1 })
    picture("normal.png", { 0.8, 0.5, 0.9, 1 })
    picture("packed.png", { 0.2, 0.4, 0.6, 1 })
    local pixels = show(
      "map_d leaf.png\nmap_Bump normal.png\nmap_Pr packed.png\nmap_Pm -imfchan b packed.png",
      "vec4(m.normal.xz, m.roughness, m.metallic)"
    )
    kit.assert_pixel({ 0, 0, 0, 0 }, pixels, 0, 0)
    kit.assert_pixel({ 0.6, 0.8, 0.2, 0.6 }, pixels, 1, 0, 0.01)
  end)

  it("tells a normal map from heights, and a cut-out from a fade", function()
    local is_normal_map = require("weft.media.bump").is_normal_map
    picture("normal.png", { 0.5, 0.5, 1, 1 }, { 0, 0, 0, 1 })
    picture("grey.png", { 0.79, 0.79, 0.79, 1 }) -- as a vector, of unit length
    picture("holes.png", { 0, 0, 0, 1 }, { 1, 1, 1, 1 })
    assert.same(
      { true, false },
      { is_normal_map(folder:file "normal.png"), is_normal_map(folder:file "grey.png") }
    )
    assert.same({ "mask", "blend" }, { material("map_d holes.png").alpha, material("map_d grey.png").alpha })
  end)

  it("has its materials' numbers", function()
    local found, warnings =
      material "Kd 0.5\nKe 1 2 3\nPr 0.25\nPm 0,75\nPs 0.5\nPc 1\nPcr 0.125\nNi 1.25\nKs 0.25 0.5 0\naniso 0"
    assert.same({
      base_color = { 0.5, 0.5, 0.5, 1 },
      emissive = { 1, 2, 3 },
      roughness = 0.25,
      metallic = 0.75,
      sheen_color = { 0.5, 0.5, 0.5 },
      sheen_roughness = 0.5,
      clearcoat = 1,
      clearcoat_roughness = 0.125,
      ior = 1.25,
      specular_color = { 0.5, 1, 0 },
    }, found.factors)
    assert.same({ "opaque", {} }, { found.alpha, warnings })
  end)

  it("is as clear and as rough as each exporter means", function()
    for _, statements in ipairs { "d 0.25", "Tr 0.75", "d 0.25\nTr 0.25", "illum 4\nTf 0.25 0.25 0.25" } do
      local found = material(statements)
      assert.same({ "blend", 0.25 }, { found.alpha, found.factors.base_color[4] })
    end
    local blender = "# Blender 4.2.0 MTL File: 'None'\n"
    local metal = material("Ns 250\nKa 0.75 0.75 0.75\nillum 3", blender).factors
    assert_near({ 0.5, 0.75, 0.5 }, { metal.roughness, metal.metallic, material("Ns 30").factors.roughness })
    assert.is_table(material("map_Ns a.png", blender).textures.roughness)
    assert.is_table(material("map_Ns a.png").textures.glossiness)
  end)

  it("takes a map's options before or after its name", function()
    local found =
      material "map_Kd -s 2 3 -o 0.25 0.5 0 -clamp on old wood - 2.png\nbump b.png -bm 0.5\nmap_Ke -blendu off e.png"
    local map = found.textures.base_color
    assert.same(
      { "old wood - 2.png", { "clamp", "clamp" }, { 2, 0, 0, 3, 0.25, -2.5 } },
      { map.file, map.wrap, map.transform }
    )
    assert.same(
      { "b.png", 0.5, { 1, 1, 1 } },
      { found.textures.height.file, found.factors.normal_scale, found.factors.emissive }
    )
  end)

  it("finds its libraries and pictures however they are spelled", function()
    assert(lfs.mkdir(folder:file "Looks"))
    folder:write("first one.mtl", "newmtl other\nKd 0 0 0\n")
    folder:write(
      "Looks/b.mtl",
      "\239\187\191NEWMTL a\r\n\tkd 1 0 0 # red\r\n\tMAP_BUMP D:\\Old\\WOOD.png \r\n"
    )
    folder:write("Looks/wood.png", "")
    local scene = read(SQUARE .. "mtllib first one.mtl looks\\B.MTL\n")
    assert.same(
      { { 1, 0, 0, 1 }, "Looks/wood.png", {} },
      { scene.materials[1].factors.base_color, scene.materials[1].textures.height.file, scene.warnings }
    )
  end)

  it("names what is missing or left out", function()
    local missing = read("mtllib gone.mtl\n" .. SQUARE).warnings
    assert.same({ 1, "missing-file" }, { #missing, missing[1].code })
    assert.matches("gone.mtl", missing[1].message, 1, true)
    for statements, word in pairs {
      ["disp a.png"] = "disp",
      ["map_Kd -mm 0 2 a.png"] = "-mm",
      ["Kd spectral a.rfl"] = "line 2",
      ["aniso 0.5"] = "aniso",
    } do
      assert.matches(word, select(2, material(statements))[1].message, 1, true)
    end
    write_square ""
    assert.matches('"b"', read("mtllib a.mtl\n" .. SQUARE:gsub("usemtl a", "usemtl b")).warnings[1].message)
  end)

  it("has the same faces however its lines are laid out", function()
    local untidy =
      "  v -1 -1 0 1\r\nV 1 -1 0 # right\r\n\tv 1 \\\r\n1 .0\r\nv -1 1 0\r\nf -4 -3 \\\r\n +3 04 # all"
    assert.same(read(CORNERS .. "f 1 2 3 4\n").streams.position, read(untidy).streams.position)
  end)

  it("has a part for each material of each object", function()
    local scene =
      read(CORNERS .. "f 1 2 3\nusemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\nusemtl a\nf 1 3 4\no next\nf 1 2 3\n")
    local parts = {}
    for index, part in ipairs(scene.parts) do
      parts[index] = ("%s:%s:%d"):format(
        scene.nodes[part.node + 1].name,
        scene.materials[part.material + 1].name,
        part.count // 3
      )
    end
    assert.same({ "::1", ":a:2", ":b:1", "next:a:1" }, parts)
  end)

  it("has colours, lines and points", function()
    local scene = read "v 0 0 0\nv 1 0 0 1 0.5 0\nv 1 1 0 0 0 1\nl 1 2 3\np 3 1\n"
    local lines, points = table.unpack(scene.parts)
    assert.same({ "lines", 4, "points", 2 }, { lines.topology, lines.count, points.topology, points.count })
    assert_near({ 1, 1, 1, 1, 1, 0.5, 0, 1, 0, 0, 1, 1 }, floats(scene.streams.color))
    assert.equal(4, read(CORNERS).parts[1].count)
  end)

  it("fills a concave polygon and no more", function()
    local comb = { 0, 0, 2, 0, 5, 0, 5, 3, 4, 3, 4, 1, 3, 1, 3, 3, 2, 3, 2, 1, 1, 1, 1, 3, 0, 3 }
    local scene =
      read(("v %d %d 0\n"):rep(13):format(table.unpack(comb)) .. "f 1 2 3 4 5 6 7 8 9 10 11 12 13\n")
    local at, indices, area = floats(scene.streams.position), kit.words(scene.streams.indices), 0
    for first = 1, #indices, 3 do
      local a, b, c = 3 * indices[first] + 1, 3 * indices[first + 1] + 1, 3 * indices[first + 2] + 1
      area = area
        + math.abs((at[b] - at[a]) * (at[c + 1] - at[a + 1]) - (at[b + 1] - at[a + 1]) * (at[c] - at[a]))
          / 2
    end
    assert.equal(11, area)
  end)

  it("is smooth where it says so and has no normals", function()
    local roof = "v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\ns %s\nf 1 2 3\nf 2 1 4\n"
    assert_near({ 0, 1, 0 }, floats(read(roof:format "1").streams.normal))
    assert_near({ math.sqrt(0.5), math.sqrt(0.5), 0 }, floats(read(roof:format "off").streams.normal))
  end)

  it("is refused by the line that makes no sense", function()
    for _, line in ipairs { "f 1 2 9", "f 0 1 2", "f -9 1 2", "v 1 2", "v 1 2 1.2.3" } do
      local problem = kit.problem(read, CORNERS .. line)
      assert.equal("bad-file", problem.code)
      assert.matches("line 9", problem.message)
    end
  end)
end)

describe("a model in another format", function()
  it("is still read, as STL or PLY", function()
    local folder <close> = kit.folder()
    for name, text in pairs {
      ["a.stl"] = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 3 0\nendloop\nendfacet\nendsolid a\n",
      ["a.ply"] = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
        .. "element face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0\n2 0 0\n2 3 0\n0 3 0\n4 0 1 2 3\n",
    } do
      assert.same({ 0, 0, 0, 2, 3, 0 }, read_model(folder:write(name, text)).bounds)
    end
  end)
end)
