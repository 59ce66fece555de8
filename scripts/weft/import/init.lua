-- Other players' shaders, and models, as subgraphs: `import(g, path, { params, inputs })`.
local caller = require "weft.base.caller"
local expect = require "weft.base.expect"
local params = require "weft.base.params"
local scripts = require "weft.base.scripts"
local sources = require "weft.base.sources"
local translate = require "weft.import.translate"

local check_options = expect.options { name = expect.string, params = expect.table, inputs = expect.table }
local check_image = expect.handle("an image", "weft.Image")

---@param files string[]
---@return { script: weft.import.Script, graph: weft.Graph, effect: function }
local function import(files)
  local script = translate(files)
  local graph, effect = script:run()
  return { script = script, graph = graph, effect = effect }
end

local import_one = sources.cached(function(file)
  return import { file }
end)

---Returns the picture: in a shader's own encoded values, or a model's in linear light. A shader's parameter
---that sets no size may be a function of the frame.
---@type fun(g: weft.Builder, path: string|string[], options?: table): weft.Image
local subgraph = caller.anchor(function(g, path, given)
  local options = check_options(given, "weft.import")
  local files = scripts.check_files(path, "the path", "weft.import")
  local imported = #files == 1 and import_one(files[1]) or import(files)
  local declared = imported.graph.params
  local fixed = {}
  local inputs = options.inputs or {}
  for name, value in pairs(options.params or {}) do
    fixed[name] = value
    if type(value) == "function" and declared[name] and not imported.script.is_fixed then
      fixed[name] = nil
    end
  end
  local p = params.for_build(declared, params.merge(params.check(declared, fixed), options.params))
  expect.known_keys(inputs, imported.script.inputs, "the shader", "input")
  for name, image in pairs(inputs) do
    check_image(image, "inputs." .. name, "weft.import")
  end
  local name = options.name or imported.graph.name
  return g:group(name, function()
    return imported.effect(g, p, inputs, name)
  end)
end)

return subgraph
