-- Slips on the command line: none costs the user a file, and each is told with its remedy.
local kit = require "spec.kit"
local weft = require "weft"

local COPY = 'return require("weft").graph { build = function(g) g:output("color", g:input "from") end }'
local OBJ = "mtllib %s.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"
local POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" .. ("0"):rep(64) .. "\nsize 12345\n"

local folder, art

local function model(name, texture)
  folder:write(name .. ".mtl", "newmtl m\nmap_Kd " .. texture)
  return folder:write(name .. ".obj", OBJ:format(name))
end

local function refuses(command, words)
  local status, _, errors = folder:shell("weft " .. command)
  assert.not_equal(0, status)
  assert.matches(words, errors, 1, true)
  assert.is_true(utf8.len(errors) and not errors:find "\0")
  assert.is_true(art == kit.read(folder:file "b.png"))
end

before_each(function()
  folder = kit.folder()
  folder:write("copy.lua", COPY)
  weft.pixels({ size = { 2, 2 }, fill = { 1, 0, 0, 1 } }):save(folder:file "b.png")
  art = kit.read(folder:file "b.png")
end)

after_each(function()
  folder:__close()
end)

describe("source art", function()
  it("is not replaced by the run that reads it", function()
    model("a", "b.png")
    refuses("run a.obj --out ./b.png", 'this run would replace the input "b.png"')
    refuses("run a.obj --stats a.mtl", 'a.mtl"; write elsewhere')
    refuses("run copy.lua --in from=b.png --capture from=b.png", 'would replace the input "b.png"')
  end)

  it("is not replaced by an earlier job of a batch", function()
    model("b", "none.png")
    model("c", "b.png")
    refuses("run b.obj --each 'model=*.obj' --out '{model}.png'", 'would replace the input "b.png"')
  end)

  it("is not replaced by a pack, as another pack is", function()
    refuses("pack create b.png copy.lua", "is not a pack")
    refuses("pack texture b.png new.pack", "name the pack first")
    assert.equal(0, (folder:shell "weft pack create a.pack b.png && weft pack texture a.pack b.png"))
  end)
end)

describe("a message", function()
  it("tells what to do with footage that is given as the graph, and quotes no bytes", function()
    folder:write("clip.mp4", "\0\0\0\24ftypmp42\200")
    folder:write("bytes.lua", "\200\201 x")
    refuses("run b.png", "--in NAME=FILE")
    refuses("run clip.mp4", "--in NAME=FILE")
    refuses("run bytes.lua", "error[script]")
  end)

  it("tells how one output gets two files", function()
    refuses("run copy.lua --out color=a.png --out color=a.ktx2", "call g:output twice")
  end)

  it("names a Git LFS pointer", function()
    local function told(method, path)
      return weft.check(kit.graph(function(g)
        g[method](g, "it", { file = path })
        g:output("out", g:image("out", { clear = 0 }))
      end))[1].message
    end
    local kinds = { png = "input", dds = "input", mov = "input", cube = "input", pack = "texture" }
    kinds.glb, kinds.obj, kinds.fbx = "mesh", "mesh", "mesh"
    for ending, method in pairs(kinds) do
      assert.matches("is a Git LFS pointer", told(method, folder:write("p." .. ending, POINTER)))
    end
    assert.matches('p.png" is a Git LFS pointer', told("mesh", model("a", "p.png")))
    folder:write("a.mtl", POINTER)
    assert.matches('a.mtl" is a Git LFS pointer', told("mesh", folder:file "a.obj"))
  end)
end)
