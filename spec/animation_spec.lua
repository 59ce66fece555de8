-- Keys, hierarchies, skins and morph targets. Expected values follow from the formulas of glTF 2.0.
local gltf = require "spec.animation_kit"
local kit = require "spec.kit"
local weft = require "weft"

local m = weft.math
local animation, each, triangle, skinned = gltf.animation, gltf.each, gltf.triangle, gltf.skinned
local Z = { 0, 0, 1 }

local folder

local assert_near = kit.nearness(2e-5)

local function unit(x, y, z)
  local length = math.sqrt(x * x + y * y + z * z)
  return { x / length, y / length, z / length }
end

local function corners_under(matrix)
  local corners = {}
  for index, corner in ipairs(gltf.CORNERS) do
    corners[index] = m.transform(matrix, corner)
  end
  return corners
end

local WIDTHS = { positions = 3, normals = 3, tangents = 4, previous_positions = 3, models = 16, joints = 16 }

-- What the last frame has made of a pose, with `corners` in the world, by part.
local function read_pose(run, pose, parts)
  local read = { corners = {}, bounds = pose.bounds, cameras = pose.cameras, lights = pose.lights }
  for name, width in pairs(WIDTHS) do
    read[name] = pose[name] and gltf.rows(run:read(name), width)
  end
  for index, part in ipairs(parts) do
    read.corners[index] = {}
    for corner = 1, 3 do
      read.corners[index][corner] =
        m.transform(read.models[2 * index - 1], read.positions[part.first_vertex + corner])
    end
  end
  return read
end

-- Calls `test` with a function that poses a document's first animation at a time.
local function posing(document, test)
  local path, pose, mesh = gltf.write(folder, document), nil, nil
  local run <close> = weft.run(kit.graph(function(g, p)
    mesh = g:mesh("model", { file = path })
    pose = mesh:pose { animation = document.animations and 1, time = document.animations and p.time }
    for name in pairs(WIDTHS) do
      if pose[name] then
        g:output(name, pose[name])
      end
    end
  end, { params = { time = 0.0 } }))
  test(function(time)
    run:set("time", time)
    run:step()
    return read_pose(run, pose, mesh.scene.parts)
  end)
end

-- A triangle and a camera under a node that has one track. Both the GPU and Lua must place them by `expected`.
local function assert_track(track, times, expected)
  local document = {
    meshes = { triangle() },
    cameras = { { type = "perspective", perspective = { yfov = 1, znear = 0.1 } } },
    nodes = { { mesh = 0, camera = 0 } },
    animations = { animation("move", { { 0, table.unpack(track) } }) },
  }
  posing(document, function(at)
    for _, time in ipairs(times) do
      local pose = at(time)
      assert_near(expected(time), pose.models[1])
      assert_near(track[1] == "scale" and m.identity() or expected(time), m.inverse(pose.cameras[1].view))
    end
  end)
end

local function along_x(x)
  return m.translate { x, 0, 0 }
end

setup(function()
  folder = kit.folder()
end)

teardown(function()
  folder:__close()
end)

describe("an animation's keys", function()
  local XS = { { 1, 0, 0 }, { 3, 0, 0 }, { -5, 0, 0 } }

  it("are joined by lines, and hold before the first and after the last", function()
    local expected =
      { [-1] = 1, [0.5] = 1, [1.25] = 1.5, [2] = 3, [3.5] = -3, [4] = -5, [4.5] = -5, [1e30] = -5 }
    assert_track({ "translation", { 1, 2, 4 }, XS }, { -1, 0.5, 1.25, 2, 3.5, 4, 4.5, 1e30 }, function(time)
      return along_x(expected[time])
    end)
  end)

  it("step at the very time of a key", function()
    assert_track({ "translation", { 0, 0.1, 0.7 }, XS, "STEP" }, { 0.09, 0.1, 0.69, 0.7 }, function(time)
      return along_x(time < 0.1 and 1 or time < 0.7 and 3 or -5)
    end)
  end)

  it("may be one alone", function()
    assert_track({ "scale", { 2 }, { { 2, 3, 4 } } }, { 0, 2, 3 }, function()
      return m.scale { 2, 3, 4 }
    end)
  end)

  it("turn evenly, and by the short way", function()
    local turns = { gltf.about_z(0), gltf.about_z(3 - 2 * math.pi), gltf.about_z(3.01), gltf.about_z(3.01) }
    assert_track({ "rotation", { 0, 3, 3.01, 9 }, turns }, { 0.3, 1.5, 2.9, 3.004, 5 }, function(time)
      return m.rotate(Z, math.min(time, 3.01))
    end)
  end)

  it("follow a cubic spline, whose tangents are by the second", function()
    local values = { { 9, 0, 0 }, XS[1], { 2, 0, 0 }, { -1, 0, 0 }, XS[2], { 9, 0, 0 } }
    assert_track({ "translation", { 1, 4 }, values, "CUBICSPLINE" }, { 0, 1.3, 2.5, 3.9, 5 }, function(time)
      return along_x(gltf.spline(1, 2, -1, 3, 3, math.max(0, math.min((time - 1) / 3, 1))))
    end)
  end)

  it("normalize a cubic rotation", function()
    local to, none = gltf.about_z(2), { 0, 0, 0, 0 }
    local values = { none, gltf.about_z(0), { 0, 0, 1, 0 }, none, to, none }
    assert_track({ "rotation", { 0, 2 }, values, "CUBICSPLINE" }, { 0.5, 1.2 }, function(time)
      local t = time / 2
      return m.rotate(Z, 2 * math.atan(gltf.spline(0, 1, 0, to[3], 2, t), gltf.spline(1, 0, 0, to[4], 2, t)))
    end)
  end)

  it("are found among 70,000", function()
    local times, values = {}, {}
    for key = 1, 70000 do
      times[key], values[key] = key, { key % 7, 0, 0 }
    end
    assert_track({ "translation", times, values }, { 1.5, 69995.25 }, function(time)
      return along_x(time % 7)
    end)
  end)
end)

describe("a hierarchy", function()
  it("moves parts and their instances through still nodes, beside parts that stay", function()
    local still = m.multiply(m.translate { 0, 2, 0 }, m.scale { 1, 2, 3 })
    local instances = { attributes = { TRANSLATION = gltf.data { { 0, 0, 0 }, { 7, 0, 0 } } } }
    posing({
      extensionsUsed = { "EXT_mesh_gpu_instancing" },
      meshes = { triangle() },
      nodes = {
        { children = { 1 }, translation = { 5, 0, 0 } },
        { children = { 2 }, matrix = still },
        { children = { 3 }, scale = { 2, 2, 2 } },
        { mesh = 0, translation = { 0, 0, 1 }, extensions = { EXT_mesh_gpu_instancing = instances } },
        { mesh = 0, translation = { 0, 9, 0 } },
      },
      animations = {
        animation("move", {
          { 0, "rotation", { 0, 1 }, { gltf.about_z(0), gltf.about_z(1) } },
          { 2, "translation", { 0, 2 }, { { 0, 0, 0 }, { 4, 0, 0 } } },
        }),
      },
    }, function(at)
      local node =
        m.multiply(along_x(5), m.rotate(Z, 0.5), still, along_x(1), m.scale(2), m.translate { 0, 0, 1 })
      local corners = at(0.5).corners
      assert_near(corners_under(node), corners[1])
      assert_near(corners_under(m.multiply(node, along_x(7))), corners[2])
      assert_near(corners_under(m.translate { 0, 9, 0 }), corners[3])
    end)
  end)

  it("may be 1,000 moving nodes deep", function()
    local nodes, moves =
      {}, animation("grow", { { 0, "translation", { 0, 1 }, { { 0, 0, 0 }, { 1, 0, 0 } } } })
    for index = 1, 1000 do
      nodes[index] = index < 1000 and { children = { index } } or { mesh = 0 }
      moves.channels[index] = { sampler = 0, target = { node = index - 1, path = "translation" } }
    end
    posing({ meshes = { triangle() }, nodes = nodes, animations = { moves } }, function(at)
      assert_near(along_x(250), at(0.25).models[1])
    end)
  end)
end)

describe("a skin", function()
  it("blends any number of joints, and takes no notice of its own node", function()
    local weights = { 0.05, 0.1, 0.15, 0.2, 0.25, 0.125, 0.0625, 0.03125, 0.03125 }
    local nodes, joints, binds, shift = { { mesh = 0, skin = 0, translation = { 99, 0, 0 } } }, {}, {}, 0
    for index, weight in ipairs(weights) do
      nodes[index + 1], joints[index], binds[index] = { translation = { index, 0, 0 } }, index, along_x(-1)
      shift = shift + weight * (index - 1)
    end
    posing({
      meshes = { skinned(weights) },
      nodes = nodes,
      skins = { { joints = joints, inverseBindMatrices = gltf.data(binds) } },
      animations = { animation("lift", { { 9, "translation", { 0, 1 }, { { 9, 0, 0 }, { 9, 64, 0 } } } }) },
    }, function(at)
      local pose = at(0.5)
      assert_near(corners_under(m.translate { shift, 1, 0 }), pose.corners[1])
      assert_near(m.translate { 8, 32, 0 }, pose.joints[9])
      assert_near({ { 0, 0, 0 }, { 9, 65, 1 } }, { pose.bounds.min, pose.bounds.max })
    end)
  end)

  it("turns normals by the inverse transpose, even when mirrored or flattened", function()
    local scales = { { 4, 1, 1 }, { -4, 1, 1 }, { 0, 0, 0 } }
    posing({
      meshes = { skinned { 1 } },
      nodes = { { mesh = 0, skin = 0 }, { name = "joint" } },
      skins = { { joints = { 1 } } },
      animations = { animation("squash", { { 1, "scale", { 0, 1, 2 }, scales } }) },
    }, function(at)
      for time, x in pairs { [0] = 4, [1] = -4 } do
        local pose, tangent = at(time), unit(0.8 * x, -0.6, 0)
        assert_near(unit(0.6 / x, 0.8, 0), pose.normals[1])
        assert_near({ tangent[1], tangent[2], 0, x / 4 }, pose.tangents[1])
      end
      assert_near({ 0.6, 0.8, 0 }, at(2).normals[1])
    end)
  end)

  it("may be one of several, beside a plain part, and is applied at rest", function()
    posing({
      meshes = { skinned { 1 }, triangle() },
      nodes = {
        { mesh = 0, skin = 1 },
        { mesh = 1, translation = { 3, 0, 0 } },
        { mesh = 0, skin = 0 },
        { translation = { 1, 0, 0 } },
        { translation = { 2, 0, 0 } },
      },
      skins = { { joints = { 3 } }, { joints = { 4, 3 } } },
    }, function(at)
      local expected = { corners_under(along_x(2)), corners_under(along_x(3)), corners_under(along_x(1)) }
      assert_near(expected, at(0).corners)
    end)
  end)
end)

describe("morph targets", function()
  it("may be any number, with cubic weights, and come before the skin", function()
    local targets, values, sum = {}, {}, 0
    for target = 1, 70 do
      targets[target] =
        { POSITION = each { target / 100, 0, 0 }, NORMAL = each { 0, 0, target == 70 and 1 or 0 } }
      for row, number in ipairs { 0, 0, target / 70, 1, -0.5, 0 } do
        values[70 * (row - 1) + target] = number
      end
      sum = sum + target / 100 * gltf.spline(0, target / 70, 1, -0.5, 2, 0.25)
    end
    posing({
      meshes = { skinned({ 1 }, targets) },
      nodes = { { mesh = 0, skin = 0 }, { scale = { 2, 2, 2 } } },
      skins = { { joints = { 1 } } },
      animations = { animation("smile", { { 0, "weights", { 0, 2 }, values, "CUBICSPLINE" } }) },
    }, function(at)
      local pose = at(0.5)
      assert_near(corners_under(m.multiply(m.scale(2), along_x(sum))), pose.corners[1])
      assert_near(unit(0.6, 0.8, gltf.spline(0, 1, 1, -0.5, 2, 0.25)), pose.normals[1])
    end)
  end)

  it("have each node's own weights, or else the mesh's", function()
    local mesh = triangle(nil, { { POSITION = each { 4, 0, 0 } } })
    mesh.weights = { 0.5 }
    posing({
      meshes = { mesh },
      nodes = { { mesh = 0 }, { mesh = 0, weights = { 0.25 } }, { mesh = 0 } },
      animations = { animation("grow", { { 2, "weights", { 0, 1 }, { 0, 2 } } }) },
    }, function(at)
      local pose = at(0.75)
      assert_near(
        { corners_under(along_x(2)), corners_under(along_x(1)), corners_under(along_x(6)) },
        pose.corners
      )
      assert_near({ { 0, 0, 0 }, { 9, 1, 1 } }, { pose.bounds.min, pose.bounds.max })
    end)
  end)
end)
