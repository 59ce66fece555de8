-- Draws whose numbers come from buffers, or from functions of the frame.
local draw_kit = require "spec.draw_kit"
local kit = require "spec.kit"
local weft = require "weft"

local assert_tally, tally, words = draw_kit.assert_tally, draw_kit.tally, draw_kit.words

local INDICES = { 5, 1, 4, 2, 3, 1 }
local RECORDS = { { 2, 1, 0, 0, 0 }, { 3, 2, 1, 2, 1 }, { 1, 1, 5, -1, 3 }, { 6, 1, 0, 1, 2 } }

local function indices(g)
  return words(g, "indices", table.unpack(INDICES))
end

-- `padding` words follow each.
local function records(g, padding)
  local flat = {}
  for _, record in ipairs(RECORDS) do
    table.move(record, 1, 5, #flat + 1, flat)
    table.move({ 99, 99, 99 }, 1, padding or 0, #flat + 1, flat)
  end
  return words(g, "records", table.unpack(flat))
end

local function some_records(first, last)
  return table.move(RECORDS, first, last, 1, {})
end

describe("a direct draw", function()
  it("adds `base_vertex` to its indices, and counts instances from `first_instance`", function()
    local pixels = kit.result(function(g)
      tally(
        g,
        { indices = indices(g), vertices = 3, instances = 2, first = 1, base_vertex = 2, first_instance = 1 }
      )
    end)
    assert_tally({ RECORDS[2] }, INDICES, pixels)
  end)
end)

describe("typed indices", function()
  local function drawn_with(struct)
    return function(g)
      local data = string.pack("I2I2I2I2I2I2", table.unpack(INDICES))
      tally(g, { indices = g:buffer("indices", { struct = struct, data = data }), vertices = 5, first = 1 })
    end
  end

  it("may have 16 bits", function()
    assert_tally({ { 5, 1, 1, 0, 0 } }, INDICES, kit.result(drawn_with "uint16_t index;"))
  end)

  it("are refused in any other size", function()
    assert.equal("type-mismatch", draw_kit.refusal(drawn_with "uint8_t index;").code)
  end)
end)

describe("an indirect draw", function()
  it("takes the elements of a typed buffer for its records", function()
    local pixels = kit.result(function(g)
      local data = {}
      for index, record in ipairs(RECORDS) do
        data[index] = { record = record, radius = 9 }
      end
      local typed = g:buffer("records", { struct = "int record[5]; float radius;", data = data })
      tally(g, { indices = indices(g), indirect = typed, count = typed.count })
    end)
    assert_tally(RECORDS, INDICES, pixels)
  end)

  it("draws nothing with a `count` of 0", function()
    local pixels = kit.result(function(g)
      tally(g, { indices = indices(g), indirect = records(g), count = 0 })
    end)
    assert_tally({}, INDICES, pixels)
  end)

  it("reads indexed records, from `offset` and `stride` apart", function()
    local pixels = kit.result(function(g)
      tally(g, { indices = indices(g), indirect = records(g, 2), offset = 28, stride = 28, count = 2 })
    end)
    assert_tally(some_records(2, 3), INDICES, pixels)
  end)

  for _, case in ipairs {
    { "none", count = 0, drawn = 0 },
    { "some", count = 3, drawn = 3 },
    { "no more than the buffer holds", count = 1000, drawn = 4 },
    { "no more than `max_count`", count = 4, most = 2, drawn = 2 },
  } do
    it("takes its count from a buffer: " .. case[1], function()
      local pixels = kit.result(function(g)
        local count = words(g, "count", 1, case.count)
        tally(g, {
          indices = indices(g),
          indirect = records(g),
          count = count,
          count_offset = 4,
          max_count = case.most,
        })
      end)
      assert_tally(some_records(1, case.drawn), INDICES, pixels)
    end)
  end

  it("draws the records, indices and count that a shader has written in that frame", function()
    for frames = 1, 3 do
      local pixels = kit.result(function(g)
        local list, order = g:buffer("list", { bytes = 4 + 4 * 20 }), g:buffer("order", { bytes = 16 })
        g:compute("choose", {
          threads = 4,
          bind = { List = list, Order = order },
          shader = weft.glsl [[
            writeonly buffer List { uint count; uint records[4][5]; };
            writeonly buffer Order { uint order[]; };
            void main() {
              uint i = gl_GlobalInvocationID.x;
              records[i] = uint[](1, 1, i, weft_frame, i);
              order[i] = 3 - i;
              if (i == 0) count = weft_frame + 1;
            }
          ]],
        })
        tally(g, { indirect = list, offset = 4, indices = order, count = list })
      end, frames)
      local expected = {}
      for i = 0, frames - 1 do
        expected[i + 1] = { 1, 1, i, frames - 1, i }
      end
      assert_tally(expected, { 3, 2, 1, 0 }, pixels)
    end
  end)

  it("takes a count buffer with no indices too", function()
    local pixels = kit.result(function(g)
      tally(
        g,
        { indirect = words(g, "plain", 2, 1, 1, 0, 1, 2, 6, 2, 8, 4, 0, 0), count = words(g, "count", 2) }
      )
    end)
    assert_tally({ { 2, 1, 1, 0, 0 }, { 1, 2, 6, 0, 2 } }, nil, pixels)
  end)

  for name, case in pairs {
    ["records past the buffer's end"] = { count = 5 },
    ["a `max_count` past it"] = { count = "buffer", max_count = 5 },
    ["a count past its buffer's end"] = { count = "buffer", count_offset = 4 },
    ["an offset past the last record"] = { count = "buffer", offset = 64 },
    ["a stride shorter than a record"] = { stride = 16 },
    ["a stride that is no multiple of 4"] = { stride = 22 },
    ["`max_count` with a fixed count"] = { count = 2, max_count = 3 },
    ["`count_offset` with no count buffer"] = { count_offset = 4 },
    ["numbers of its own"] = { instances = 2 },
  } do
    it("is refused with " .. name, function()
      local problem = draw_kit.refusal(function(g)
        local draw = { indices = indices(g), indirect = records(g) }
        for key, value in pairs(case) do
          draw[key] = value == "buffer" and words(g, "count", 1) or value
        end
        tally(g, draw)
      end)
      assert.equal("bad-value", problem.code)
    end)
  end

  it("is refused if nothing has written its count", function()
    local problem = draw_kit.refusal(function(g)
      tally(g, { indices = indices(g), indirect = records(g), count = g:buffer("count", { bytes = 4 }) })
    end)
    assert.equal("read-before-write", problem.code)
  end)
end)

describe("a draw's number that is a function of the frame", function()
  local function of_record(place)
    return function(frame)
      return RECORDS[frame.index % #RECORDS + 1][place]
    end
  end

  it("changes in each frame, with one call of `build`", function()
    local builds = 0
    local run <close> = weft.run(kit.graph(function(g)
      builds = builds + 1
      tally(g, {
        { vertices = 1, first = 7, bind = { value = { 0, 0, 0, 0 } } },
        {
          indices = indices(g),
          vertices = of_record(1),
          instances = of_record(2),
          first = of_record(3),
          base_vertex = of_record(4),
          first_instance = of_record(5),
        },
      })
    end))
    for index = 0, 6 do
      run:step()
      assert_tally({ RECORDS[index % #RECORDS + 1] }, INDICES, run:read "out")
    end
    assert.equal(1, builds)
  end)

  it("is each frame's own while several are in flight, and may be 0", function()
    local frames = {}
    local run <close> = weft.run(kit.graph(function(g)
      local color = tally(g, {
        vertices = 2,
        first = 3,
        instances = function(frame)
          return frame.index % 5
        end,
      })
      g:readback("back", color, function(pixels, info)
        frames[info.frame] = pixels
      end)
    end))
    run:step(10)
    for index = 0, 9 do
      assert_tally({ { 2, index % 5, 3, 0, 0 } }, nil, frames[index])
    end
  end)

  it("may be the count of an indirect draw", function()
    local run <close> = weft.run(kit.graph(function(g)
      tally(g, {
        indices = indices(g),
        indirect = records(g),
        count = function(frame)
          return frame.index
        end,
      })
    end))
    for count = 0, #RECORDS do
      run:step()
      assert_tally(some_records(1, count), INDICES, run:read "out")
    end
    assert.equal("bad-value", kit.problem(run.step, run).code)
  end)

  it("is called once a frame, though it is bound to a uniform too", function()
    local calls = 0
    local function count()
      calls = calls + 1
      return calls
    end
    local run <close> = weft.run(kit.graph(function(g)
      local color = g:image "color"
      g:render("layers", {
        fragment = weft.glsl "uniform int n; out vec4 color; void main() { color = vec4(n); }",
        color = color,
        blend = "add",
        bind = { n = count },
        draws = { vertices = 3, instances = count },
      })
      g:output("out", color)
    end))
    run:step(3)
    kit.assert_pixel({ 3 * 3 }, run:read "out", 0, 0)
  end)

  it("follows a parameter with no new graph", function()
    local graph = kit.graph(function(g, p)
      tally(g, {
        vertices = function()
          return p.count
        end,
      })
    end, { params = { count = 2 } })
    local run <close> = weft.run(graph)
    run:step()
    local native = run.driver.build.journal.native
    run:set("count", 5)
    run:step()
    assert_tally({ { 5, 1, 0, 0, 0 } }, nil, run:read "out")
    assert.equal(native, run.driver.build.journal.native)
  end)

  it("runs a `once` pass again when it changes, and only then", function()
    local run <close> = weft.run(kit.graph(function(g)
      tally(g, {
        vertices = 1,
        first = function(frame)
          return frame.index // 3
        end,
      }, true)
    end))
    run:step(6)
    assert_tally({ { 2, 1, 0, 0, 0 } }, nil, run:read "out")
  end)

  for name, value in pairs {
    negative = -1,
    fraction = 1.5,
    nan = 0 / 0,
    huge = 2 ^ 32,
    text = "3",
    list = { 1, 2 },
  } do
    it("is an error at its own line if it returns this: " .. name, function()
      local line = kit.here() + 1
      local function bad()
        return value
      end
      local run <close> = weft.run(kit.graph(function(g)
        tally(g, { vertices = bad })
      end))
      local problem = kit.problem(run.step, run)
      assert.same({ "bad-value", line }, { problem.code, problem.line })
    end)
  end

  it("is an error in the frame in which it runs past the indices", function()
    local run <close> = weft.run(kit.graph(function(g)
      tally(g, {
        indices = indices(g),
        vertices = 5,
        first = function(frame)
          return frame.index
        end,
      })
    end))
    run:step(2)
    assert.equal("bad-value", kit.problem(run.step, run).code)
  end)
end)

it("a draw's functions give each of two devices its own numbers", function()
  local graph = kit.graph(function(g)
    local color = tally(g, {
      vertices = function(frame)
        return frame.index + 1
      end,
    })
    g:render("more", {
      device = 2,
      fragment = draw_kit.PAINT,
      color = color,
      blend = "add",
      draws = {
        vertices = 3,
        instances = function(frame)
          return 2 * frame.index
        end,
      },
    })
    g:output("both", color)
  end)
  local own = kit.device().index
  local run <close> = weft.run(graph, { device = { own, own } })
  run:step(3)
  kit.assert_image(function(x, y)
    return 4 + (x < 3 and y == 0 and 1 or 0)
  end, run:read "both")
end)

describe("an indirect draw of a mesh", function()
  local folder

  -- Two parts: a red square over the top left pixel, and a green one over the pixel below it.
  setup(function()
    folder = kit.folder()
    folder:write("two.mtl", "newmtl red\nKd 1 0 0\nnewmtl green\nKd 0 1 0\n")
    local lines = { "mtllib two.mtl" }
    for row, material in ipairs { "red", "green" } do
      local top, bottom = 1.5 - row / 2, 1 - row / 2
      lines[#lines + 1] = ("o %s\nusemtl %s"):format(material, material)
      lines[#lines + 1] = ("v -1 %g 0\nv -0.75 %g 0\nv -0.75 %g 0\nv -1 %g 0"):format(
        bottom,
        bottom,
        top,
        top
      )
      lines[#lines + 1] = "f -4 -3 -2 -1"
    end
    folder:write("two.obj", table.concat(lines, "\n") .. "\n")
  end)

  teardown(function()
    folder:__close()
  end)

  -- Instance n lies n pixels to the right.
  local function show(g, draw)
    local color = g:image "color"
    g:render("show", {
      color = color,
      draws = draw,
      vertex = weft.glsl "void main() { gl_Position = vec4(weft_position.xy + vec2(0.25 * gl_InstanceIndex, 0), 0, 1); }",
      fragment = weft.glsl "out vec4 color; void main() { color = weft_material(vec2(0)).base_color; }",
    })
    g:output("out", color)
  end

  local function assert_rows(red, green, pixels)
    kit.assert_image(function(x, y)
      return y == 0 and x < red and 1 or 0, y == 1 and x < green and 1 or 0
    end, pixels)
  end

  it("has a record for each part, which a shader can make from the mesh's own", function()
    local pixels = kit.result(function(g)
      local two = g:mesh("two", { file = folder:file "two.obj" })
      local chosen = g:buffer("chosen", { bytes = two.records.bytes })
      g:compute("choose", {
        threads = two.records.bytes // 20,
        bind = { Whole = two.records, Chosen = chosen },
        shader = weft.glsl [[
          struct Record { uint indices, instances, first; int base; uint first_instance; };
          readonly buffer Whole { Record whole[]; };
          writeonly buffer Chosen { Record chosen[]; };
          void main() {
            Record record = whole[gl_GlobalInvocationID.x];
            record.instances = 3 + 2 * gl_GlobalInvocationID.x;
            chosen[gl_GlobalInvocationID.x] = record;
          }
        ]],
      })
      show(g, { mesh = two, indirect = chosen })
    end)
    assert_rows(3, 5, pixels)
  end)

  it("has a count for each part", function()
    local pixels = kit.result(function(g)
      local two = g:mesh("two", { file = folder:file "two.obj" })
      show(g, { mesh = two, indirect = two.records, count = words(g, "counts", 0, 1) })
    end)
    assert_rows(0, 1, pixels)
  end)

  it("is refused if there are fewer records than parts", function()
    local problem = draw_kit.refusal(function(g)
      show(
        g,
        { mesh = g:mesh("two", { file = folder:file "two.obj" }), indirect = words(g, "one", 6, 1, 0, 0, 0) }
      )
    end)
    assert.equal("bad-value", problem.code)
  end)

  it("is not needed for instances that change with the frame", function()
    local pixels = kit.result(function(g)
      show(g, {
        mesh = g:mesh("two", { file = folder:file "two.obj" }),
        instances = function(frame)
          return frame.index * 2
        end,
      })
    end, 3)
    assert_rows(4, 4, pixels)
  end)
end)

it("a compute pass's `groups` may be a function of the frame, up to the device's limit", function()
  local GROUPS = { 3, { 2, 5 }, 0, { 1, 2, 3 }, { 1, 1, 1 << 31 } }
  local run <close> = weft.run(kit.graph(function(g)
    local visits = g:buffer("visits", { bytes = 4 })
    g:compute("visit", {
      shader = weft.glsl "layout(local_size_x = 4) in; buffer Visits { uint n; }; void main() { atomicAdd(n, 1); }",
      bind = { Visits = visits },
      groups = function(frame)
        return GROUPS[frame.index + 1]
      end,
    })
    g:output("out", visits)
  end))
  for _, groups in ipairs { 3, 10, 0, 6 } do
    run:step()
    assert.same({ 4 * groups }, kit.words(run:read "out"))
  end
  assert.equal("limit", kit.problem(run.step, run).code)
end)
