-- Small ready modules for the specs, made with SPIRV-Tools' assembler and with glslang.
local assert = require "luassert"
local kit = require "spec.kit"
local weft = require "weft"

local spirv = {}

local count = 0

local function make(folder, command, ending, text)
  count = count + 1
  local source, path = folder:write(count .. ending, text), folder:file(count .. ".spv")
  local status, output, errors =
    kit.shell(("%s %s -o %s"):format(command, kit.quote(source), kit.quote(path)))
  assert.equal(0, status, output .. errors)
  return path
end

-- Each returns the path of the module.

function spirv.assemble(folder, text, version)
  return make(folder, "spirv-as --target-env spv" .. (version or "1.3"), ".spvasm", text)
end

-- `stage` is "comp", "vert" or "frag".
function spirv.glsl(folder, stage, text, flags)
  return make(folder, "glslangValidator -V " .. (flags or ""), "." .. stage, "#version 460\n" .. text)
end

function spirv.hlsl(folder, stage, text, entry)
  return make(folder, ("glslangValidator -V -D -e %s -S %s"):format(entry or "main", stage), ".hlsl", text)
end

-- Rewrites a module. `change` gets each instruction as a list of words, and may edit it in place.
function spirv.patch(path, change)
  local words, at = kit.words(kit.read(path)), 6
  local parts = { string.pack("I4I4I4I4I4", table.unpack(words, 1, 5)) }
  while at <= #words do
    local instruction = table.move(words, at, at + (words[at] >> 16) - 1, 1, {})
    at = at + #instruction
    change(instruction[1] & 0xffff, instruction)
    instruction[1] = #instruction << 16 | instruction[1] & 0xffff
    parts[#parts + 1] = string.pack(("I4"):rep(#instruction), table.unpack(instruction))
  end
  local file <close> = assert(io.open(path, "wb"))
  file:write(table.concat(parts))
  return path
end

-- The words of a name.
function spirv.text(name)
  return kit.words(name .. ("\0"):rep(4 - #name % 4))
end

local OP_SOURCE, OP_NAME = 3, 5
local LANGUAGES = { hlsl = 5, slang = 11 }

-- Makes a module pass for DXC's or Slang's: it names that language, and has `names` in place of its own.
function spirv.disguise(path, language, names)
  return spirv.patch(path, function(op, words)
    if op == OP_SOURCE then
      words[2] = LANGUAGES[language]
    elseif op == OP_NAME then
      local name = names[string.unpack("z", string.pack(("I4"):rep(#words - 2), table.unpack(words, 3)))]
      for index = 3, name and #words or 0 do
        words[index] = nil
      end
      table.move(name and spirv.text(name) or {}, 1, name and #name // 4 + 1 or 0, 3, words)
    end
  end)
end

-- A build that runs one compute pass, and outputs the buffer that it binds as `result`.
function spirv.computing(shader, binds_of, options)
  options = options or {}
  return function(g)
    local result = g:buffer("result", { bytes = 4 * (options.count or 4) })
    local bind = type(binds_of) == "function" and binds_of(g) or binds_of or {}
    bind[options.result or "result"] = result
    g:compute(
      "pass",
      { shader = shader, threads = options.threads or 1, bind = bind, constants = options.constants }
    )
    g:output("out", result)
  end
end

-- The output "out" of a build's first frame.
function spirv.output(build)
  local run <close> = weft.run(kit.graph(build))
  run:step()
  return run:read "out"
end

function spirv.floats(build)
  local bytes = spirv.output(build)
  return { table.unpack({ string.unpack(("f"):rep(#bytes // 4), bytes) }, 1, #bytes // 4) }
end

-- The first error of a build, or an empty table.
function spirv.problem(build)
  local first = weft.check(kit.graph(build))[1]
  return first and first.severity == "error" and first or {}
end

return spirv
