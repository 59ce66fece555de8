-- Small ready modules for the specs, made with SPIRV-Tools' assembler and with glslang.
local assert = require "luassert"
local kit = require "spec.kit"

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

return spirv
