-- Runs chains as they are by default and under `serial`, and compares the two. It requires nothing of the specs,
-- since its text is also the first half of the script that reproduces a failure.
local lfs = require "lfs"
local weft = require "weft"

local function graph_of(chains, folder)
  local function file(name, text)
    local path = folder .. "/" .. name
    local handle <close> = assert(io.open(path, "w"))
    handle:write(text)
    return path
  end
  return weft.graph {
    size = { 8, 4 },
    build = function(g)
      for _, chain in ipairs(chains) do
        local declare = assert(load("local g, weft, file = ... " .. chain.code, "=chain " .. chain.seed))
        g:group(tostring(chain.seed), function()
          declare(g, weft, file)
        end)
      end
    end,
  }
end

-- Returns the second frame's outputs by name, and the set of the passes that ran.
local function execute(graph, chains, options)
  local run <close> = weft.run(graph, options)
  run:step(2)
  local outputs, passes = {}, {}
  for _, chain in ipairs(chains) do
    for _, name in ipairs(chain.outputs) do
      outputs[chain.seed .. "/" .. name] = run:read(chain.seed .. "/" .. name)
    end
  end
  for _, pass in ipairs(run:stats().passes) do
    passes[pass.name] = true
  end
  return { outputs = outputs, passes = passes }
end

-- Hexadecimal shows every bit, and the sign of zero. All NaNs are one.
local function spell_pixel(pixels, x, y)
  local channels = { pixels:at(x, y) }
  for index, value in ipairs(channels) do
    channels[index] = value ~= value and "nan" or ("%a"):format(value)
  end
  return table.concat(channels, " ")
end

local function first_difference(expected, actual)
  if type(expected) == "string" then
    return expected ~= actual and "in its bytes" or nil
  elseif expected:bytes() == actual:bytes() then
    return nil
  end
  for index = 0, expected.width * expected.height - 1 do
    local x, y = index % expected.width, index // expected.width
    local right, found = spell_pixel(expected, x, y), spell_pixel(actual, x, y)
    if right ~= found then
      return ("at (%d, %d): %s, and under serial %s"):format(x, y, found, right)
    end
  end
end

local function judge(chain, serial, default)
  local verdict = { chain = chain, filters = 0, fused = 0 }
  for index = 1, chain.filter_count do
    local name = ("%d/f%d"):format(chain.seed, index)
    verdict.filters = verdict.filters + (serial.passes[name] and 1 or 0)
    verdict.fused = verdict.fused + (serial.passes[name] and not default.passes[name] and 1 or 0)
  end
  for _, name in ipairs(chain.outputs) do
    local output = chain.seed .. "/" .. name
    local difference = first_difference(serial.outputs[output], default.outputs[output])
    if difference then
      verdict.fault = "different"
      verdict.reason = ('"%s" differs %s'):format(name, difference)
    end
  end
  return verdict
end

-- Adds a verdict for each chain: how many of its `filters` ran under `serial`, how many of those were `fused`
-- into others by default, and any `fault` with its `reason`. The chains share one graph, which is far quicker,
-- and are run alone only to find which of them is refused.
local function add_verdicts(verdicts, chains, folder)
  local graph = graph_of(chains, folder)
  local valid, serial = pcall(execute, graph, chains, { serial = true })
  local ran, default = false, serial
  if valid then
    ran, default = pcall(execute, graph, chains, {})
  end
  if ran then
    for _, chain in ipairs(chains) do
      table.insert(verdicts, judge(chain, serial, default))
    end
    return
  end
  local explained = false
  for _, chain in ipairs(#chains > 1 and chains or {}) do
    add_verdicts(verdicts, { chain }, folder)
    explained = explained or verdicts[#verdicts].fault
  end
  if not explained then
    local fault = valid and "refused" or "refused under serial"
    local reason = (#chains > 1 and "only in one graph with those after it: " or "") .. tostring(default)
    table.insert(verdicts, { chain = chains[1], filters = 0, fused = 0, fault = fault, reason = reason })
  end
end

local function compare(chains)
  local folder = os.tmpname()
  os.remove(folder)
  assert(lfs.mkdir(folder))
  local verdicts = {}
  add_verdicts(verdicts, chains, folder)
  for name in lfs.dir(folder) do
    os.remove(folder .. "/" .. name)
  end
  lfs.rmdir(folder)
  return verdicts
end

return compare
