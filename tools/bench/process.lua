-- What this process holds, and what other programs print.
local lfs = require "lfs"

local process = {}

function process.megabytes()
  collectgarbage()
  collectgarbage()
  local file <close> = assert(io.open "/proc/self/status")
  return tonumber(file:read("a"):match "VmRSS:%s*(%d+)") / 1024
end

-- `kind` is "fd" or "task".
function process.list(kind)
  local names = {}
  for name in lfs.dir("/proc/self/" .. kind) do
    names[#names + 1] = tonumber(name)
  end
  return names
end

function process.output(command, ...)
  local pipe = assert(io.popen(command:format(...)))
  local output = pipe:read "a"
  assert(pipe:close(), command)
  return output
end

function process.median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

return process
