-- Compute passes that count workgroups.
local kit = require "spec.kit"
local spirv = require "spec.spirv_kit"
local weft = require "weft"

local BODY = [[
  layout(binding = 0) buffer Seen { uint threads; uint groups[3]; uint shape[3]; } seen;
  void main() {
    atomicAdd(seen.threads, 1u);
    for (int i = 0; i < 3; i++) {
      seen.groups[i] = gl_NumWorkGroups[i];
      seen.shape[i] = gl_WorkGroupSize[i];
    }
  }
]]

local function counting(layout)
  return weft.glsl(("layout(%s) in;\n"):format(layout) .. BODY)
end

local function graph_of(options)
  return kit.graph(function(g)
    local seen = g:buffer("seen", { bytes = 28 })
    local all = { bind = { seen = seen } }
    for key, value in pairs(options) do
      all[key] = key == "indirect" and g:buffer("counts", { data = value }) or value
    end
    g:compute("count", all)
    g:output("out", seen)
  end)
end

local function seen_by(options)
  local run <close> = weft.run(graph_of(options))
  run:step()
  return kit.words(run:read "out")
end

local function refusal(options)
  return kit.problem(weft.plan, graph_of(options))
end

describe("groups", function()
  local brick = counting "local_size_x = 4, local_size_y = 3, local_size_z = 2"

  it("is a number, a size or a list of workgroups", function()
    assert.same({ 5 * 24, 5, 1, 1, 4, 3, 2 }, seen_by { shader = brick, groups = 5 })
    assert.same({ 30 * 24, 5, 3, 2, 4, 3, 2 }, seen_by { shader = brick, groups = { 5, 3, 2 } })
    local words = kit.words(kit.result(function(g)
      local seen = g:buffer("seen", { bytes = 28 })
      g:compute("count", { shader = brick, groups = g.size // 2, bind = { seen = seen } })
      g:output("out", seen)
    end))
    assert.same({ 8 * 24, 4, 2, 1, 4, 3, 2 }, words)
  end)

  it("shows in the plan and in weft_size as threads", function()
    local plan = weft.plan(graph_of { shader = brick, groups = { 5, 3 } })
    assert.same({ 20, 9, 2 }, kit.named(plan.passes, "count").size)
    local shader = weft.glsl [[
      layout(local_size_x = 4, local_size_y = 3) in;
      buffer Seen { ivec2 size; } seen;
      void main() { seen.size = weft_size; }
    ]]
    assert.same({ 20, 9 }, { table.unpack(seen_by { shader = shader, groups = { 5, 3 } }, 1, 2) })
  end)

  it("follows sides that are constants, as indirect does", function()
    local wide = counting "local_size_x = 6, local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2"
    assert.same({ 18, 3, 1, 1, 6, 1, 1 }, seen_by { shader = wide, groups = 3 })
    assert.same({ 18, 3, 1, 1, 6, 1, 1 }, seen_by { shader = wide, indirect = string.pack("III", 3, 1, 1) })
    local named =
      weft.glsl("layout(constant_id = 7) const uint WIDTH = 2;" .. counting("local_size_x_id = 7").text)
    assert.same({ 27, 3, 1, 1, 9, 1, 1 }, seen_by { shader = named, groups = 3, constants = { WIDTH = 9 } })
    local all = weft.glsl("layout(constant_id = 0) const uint WIDTH = 6;" .. wide.text)
    assert.same({ 27, 3, 1, 1, 9, 1, 1 }, seen_by { shader = all, groups = 3, constants = { WIDTH = 9 } })
  end)

  it("takes the workgroup of ready SPIR-V, as indirect does", function()
    local folder <close> = kit.folder()
    local shader, expected = spirv.glsl(folder, "comp", brick.text), { 6 * 24, 2, 3, 1, 4, 3, 2 }
    assert.same(expected, seen_by { shader = shader, groups = { 2, 3 } })
    assert.same(expected, seen_by { shader = shader, indirect = string.pack("III", 2, 3, 1) })
  end)

  it("changes with a parameter", function()
    local run <close> = weft.run(kit.graph(function(g, p)
      local seen = g:buffer("seen", { bytes = 28 })
      g:compute("count", { shader = brick, groups = p.groups, bind = { seen = seen } })
      g:output("out", seen)
    end, { params = { groups = 1 } }))
    for groups = 1, 3 do
      run:set("groups", groups)
      run:step()
      assert.equal(24 * groups, kit.words(run:read "out")[1])
    end
  end)

  it("needs a shader with a workgroup size, and nothing else that counts", function()
    local unsized = counting "local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2"
    for _, options in ipairs {
      { shader = weft.glsl(BODY), groups = 2 },
      { shader = unsized, groups = 2 },
      { shader = brick, groups = 2, threads = 8 },
      { shader = brick, groups = 2, indirect = string.pack("III", 1, 1, 1) },
      { shader = brick, groups = 0 },
      { shader = brick, groups = 1.5 },
      { shader = brick, groups = { 1, 1, 1, 1 } },
    } do
      local problem = refusal(options)
      assert.equal("bad-value", problem.code, problem.message)
      assert.matches("groups_spec.lua$", problem.file)
    end
  end)

  it("has a limit", function()
    assert.equal("limit", refusal({ shader = brick, groups = 1 << 30 }).code)
    assert.equal("limit", kit.problem(seen_by, { shader = brick, groups = { 1, 1 << 20 } }).code)
  end)
end)
