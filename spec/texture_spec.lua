local kit = require "spec.kit"
local weft = require "weft"

-- Linear in x and y within each block of 256, so that a mip of it has a formula too.
local PAINT = [[
local weft = require "weft"
return weft.graph { build = function(g)
  g:output("out", g:filter("paint", { format = "%s", shader = weft.glsl [=[
    vec4 shade(vec2 uv) {
      ivec2 at = weft_pixel + weft_size * ivec2(weft_frame %% 2, weft_frame / 2);
      return vec4(at %% 256, at.x / 256 * 16 + at.y / 256, 255) / 255.0;
    }
  ]=] }))
end }
]]

local function painted(x, y)
  return x % 256 / 255, y % 256 / 255, (x // 256 * 16 + y // 256) / 255, 1
end

-- Shows 48x32 texels of a mip, from a corner that is given in texels of mip 0.
local LOOK = weft.glsl [[
  #include "weft/streamed.glsl"
  STREAMED(land)
  uniform vec2 corner, size;
  uniform float lod;
  vec4 shade(vec2 uv) { return land((corner + (vec2(weft_pixel) + 0.5) * exp2(lod)) / size, lod); }
]]

describe("a streamed texture", function()
  local folder
  setup(function()
    folder = kit.folder()
    for name, format in pairs { bytes = "rgba8", halves = "rgba16f" } do
      folder:write("paint.lua", PAINT:format(format))
      local status, _, errors = folder:shell(
        ("weft pack texture %s.pack paint.lua --size 1001x700 --grid 2x2 --tile 16 --format %s"):format(
          name,
          format
        )
      )
      assert.equal(0, status, errors)
    end
  end)
  teardown(function()
    folder:__close()
  end)

  local function looking(name, options)
    return kit.graph(function(g, p)
      local land = g:texture("land", { file = folder:file(name .. ".pack"), budget = 500000, tint = p.tint })
      local bind = { land = land, size = land.size, corner = p.corner, lod = p.lod }
      g:output(
        "out",
        g:filter(
          "look",
          { shader = LOOK, format = "rgba32f", bind = bind, blend = options and options.blend }
        )
      )
    end, { size = { 48, 32 }, params = { corner = { default = { 0, 0 } }, lod = 0, tint = false } })
  end

  for _, name in ipairs { "bytes", "halves" } do
    it(
      "gives each offline frame its own tiles, in an atlas that holds few of them: " .. name .. " #slow",
      function()
        for index, mode in ipairs(kit.modes) do
          local run <close> = weft.run(looking(name, { blend = index == 4 and "add" or nil }), mode)
          math.randomseed(index)
          for _ = 1, 12 do
            local lod = math.random(0, 2)
            local step, left, top = 1 << lod, math.random(0, 440) * 4, math.random(0, 310) * 4
            run:set("lod", lod)
            run:set("corner", { left, top })
            run:step()
            kit.assert_image(function(x, y)
              local r, g, b = painted(left + x * step, top + y * step)
              return r + (step - 1) / 510, g + (step - 1) / 510, b
            end, run:read "out", 1.1 / 255)
          end
        end
      end
    )
  end

  it("filters across the edges of tiles, stays within its budget, and carries no state", function()
    local graph = looking "bytes"
    local run <close> = weft.run(graph, { params = { corner = { 40.5, 50.25 } } })
    run:step()
    kit.assert_image(function(x, y)
      return (x + 40.5) / 255, (y + 50.25) / 255
    end, run:read "out", 0.05 / 255)
    local plan, bytes = weft.plan(graph), 0
    for _, resource in ipairs(plan.resources) do
      bytes = bytes + (resource.name:find "^@" and not resource.name:find "^@probe" and resource.bytes or 0)
    end
    assert.is_true(bytes > 450000 and bytes <= 500000, bytes)
    assert.is_false(plan.stateful)
  end)

  it("never holds up a paced frame: a coarser mip stands in, tinted, until the tiles come", function()
    local run <close> =
      weft.run(looking "bytes", { refresh = 240, params = { tint = true, corner = { 300, 300 } } })
    run:step()
    local r, _, b = run:read("out"):at(0, 0)
    assert.is_true(r > 0.5 and b > 0.5)
    for _ = 1, 2000 do
      run:step()
      if select(3, run:read("out"):at(47, 31)) < 0.5 and select(3, run:read("out"):at(0, 0)) < 0.5 then
        break
      end
    end
    run:step(5)
    kit.assert_pixel({ painted(300, 300) }, run:read "out", 0, 0, 0.01 / 255)
  end)

  it("averages sRGB mips as light", function()
    weft
      .pixels({
        size = { 130, 70 },
        fill = function(x, y)
          return (x + y) % 2, 0.25, 0
        end,
      })
      :save(folder:file "checks.png")
    assert.equal(0, (folder:shell "weft pack texture checks.pack checks.png --tile 16"))
    local run <close> = weft.run(looking "checks", { params = { lod = 1 } })
    run:step()
    kit.assert_pixel({ 0.5, 0.25, 0, 1 }, run:read "out", 40, 20, 0.005)
  end)

  it("refuses a pack that is no texture, too small a budget, and a pass that cannot run twice", function()
    folder:shell "weft pack create plain.pack paint.lua"
    assert.equal("bad-file", weft.check(looking "plain")[1].code)
    local graph = kit.graph(function(g)
      g:texture("small", { file = folder:file "bytes.pack", budget = 1000 })
      g:compute("count", {
        threads = 1,
        always = true,
        bind = {
          land = g:texture("land", { file = folder:file "bytes.pack" }),
          total = g:buffer("total", { bytes = 4 }),
        },
        shader = weft.glsl '#include "weft/streamed.glsl"\nSTREAMED(land)\nbuffer T { float sum; } total; void main() \z
          { total.sum += land(vec2(0), 0.0).r; }',
      })
    end)
    local problems = weft.check(graph)
    assert.same({ "bad-value", "unsupported" }, { problems[1].code, problems[2].code })
  end)

  it("fails the run, and does not hang, on a damaged tile", function()
    local whole = kit.read(folder:file "bytes.pack")
    folder:write("damaged.pack", whole:sub(1, 200) .. "????" .. whole:sub(205))
    local run <close> = weft.run(looking "damaged")
    assert.equal("bad-file", kit.problem(run.step, run).code)
  end)
end)
