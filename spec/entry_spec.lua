-- The table form of a shader key, and the function that it names.
local kit = require "spec.kit"
local weft = require "weft"

local function first_problem(build)
  return weft.check(kit.graph(build))[1]
end

describe("a shader's entry", function()
  local kernels = weft.glsl [[
    buffer Out { uint words[]; } result;
    void twice() { result.words[gl_GlobalInvocationID.x] = 2u * gl_GlobalInvocationID.x; }
    void square() { uint i = gl_GlobalInvocationID.x; result.words[i] = i * i; }
    void main() { result.words[gl_GlobalInvocationID.x] = 7u; }
  ]]

  it("picks one of a compute shader's functions", function()
    for entry, expected in pairs { twice = { 0, 2, 4, 6 }, square = { 0, 1, 4, 9 }, main = { 7, 7, 7, 7 } } do
      local bytes = kit.result(function(g)
        local result = g:buffer("result", { bytes = 16 })
        g:compute("pass", { shader = { kernels, entry = entry }, threads = 4, bind = { result = result } })
        g:output("out", result)
      end)
      assert.same(expected, kit.words(bytes))
    end
  end)

  it("picks a filter's function, and a fragment shader's, from a file", function()
    local folder <close> = kit.folder()
    local path = folder:write("both.glsl", "vec4 red(vec2 uv) { return vec4(1, 0, 0, 0); }")
    local paint = weft.glsl "out vec4 color; void green() { color = vec4(0, 1, 0, 0); }"
    local pixels = kit.result(function(g)
      local image = g:filter("red", { shader = { path, entry = "red" } })
      g:render("green", { fragment = { paint, entry = "green" }, color = image, blend = "add" })
      g:output("out", image)
    end)
    kit.assert_pixel({ 1, 1, 0 }, pixels, 3, 2)
  end)

  it("must be there, and be a name", function()
    for code, shader in pairs {
      shader = { kernels, entry = "cube" },
      ["bad-value"] = { kernels, entry = "two words" },
      ["unknown-key"] = { kernels, entri = "twice" },
    } do
      local problem = first_problem(function(g)
        local result = g:buffer("result", { bytes = 16 })
        g:compute("pass", { shader = shader, threads = 4, bind = { result = result } })
        g:output("out", result)
      end)
      assert.equal(code, problem.code)
    end
  end)
end)
