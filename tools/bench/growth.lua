-- Whether anything grows faster than the job: each dimension of a graph at one size and at ten times that,
-- through `weft check`, `weft plan` and `weft run`. A ratio is of processor time, less that of the smallest
-- such graph. Growth as n gives 10, as n log n about 13, and as the square 100.
--
--     lua5.4 tools/bench/growth.lua [--scale X] [--only COMMAND] [NAME...]
local argparse = require "argparse"
local core = require "weft.core"
local dimensions = require "tools.bench.growth.dimensions"
local lfs = require "lfs"
local process = require "tools.bench.process"

local COMMANDS = { "check", "plan", "run" }
local SMALLEST = 2
-- Less than this cannot be told from the noise in starting a process.
local LEAST_SECONDS = 0.02
local SUSPECT, STEEPEST = 15, 20

local parser = argparse "growth.lua"
parser:option("--scale", "multiplies the sizes that no limit of a graph's bounds", "1", tonumber)
parser:option("--only", "one command"):choices(COMMANDS)
parser:option("--timeout", "seconds for each command", "120", tonumber)
parser:argument("names", "of dimensions; by default all"):args "*"
local given = parser:parse()

local folder = process.output("mktemp -d"):match "[^\n]*"

local function write(name, text)
  assert(core.write(folder .. "/" .. name, text))
end

local SCRIPT = [[
package.path = %q .. "/?.lua;" .. package.path
return require("tools.bench.growth.dimensions").graph(%q, %d, %q)
]]

-- The command's exit status, and the seconds of all its threads and processes.
local function spend(dimension, command, count)
  write("graph.lua", SCRIPT:format(lfs.currentdir(), dimension.name, count, folder))
  if dimension.files then
    dimension.files(write, count)
  end
  local flags = dimension.flags and dimension.flags(count, command) or ""
  local line =
    "cd %s; TIMEFORMAT='%%3U %%3S'; time timeout %g weft %s graph.lua %s >/dev/null 2>errors; echo $?"
  write("command", line:format(folder, given.timeout, command, flags))
  local user, system, status = process.output("bash %s/command 2>&1", folder):match "(%S+) (%S+)\n(%d+)"
  return tonumber(status), tonumber(user) + tonumber(system)
end

local function seconds(dimension, command, count, tries)
  local least = math.huge
  for _ = 1, tries do
    local status, spent = spend(dimension, command, count)
    if status ~= (dimension.status or 0) and status ~= 124 then
      io.stderr:write(
        ("%s failed in %s of %d: %s"):format(
          dimension.name,
          command,
          count,
          process.output("cat %s/errors", folder)
        )
      )
      return 0 / 0
    end
    least = math.min(least, spent)
  end
  return least
end

-- The least of several tries leaves out the compiles, which the caches then have, and most of the noise.
local function measure_at(dimension, command, count)
  local base = seconds(dimension, command, SMALLEST, 3)
  local small = seconds(dimension, command, count, 3) - base
  local large = seconds(dimension, command, 10 * count, 2) - base
  return large / math.max(small, LEAST_SECONDS), large
end

-- What seems steep is measured again with larger graphs, where noise counts for less and a square for more.
local function measure(dimension, command, count)
  local ratio, large = measure_at(dimension, command, count)
  if ratio <= SUSPECT or ratio ~= ratio then
    return ratio, ("%.1f (%.2f)"):format(ratio, large)
  end
  ratio, large = measure_at(dimension, command, dimension.bounded and count or 3 * count)
  return ratio, ("%.1f (%.2f)%s"):format(ratio, large, dimension.bounded and "" or "*")
end

local wanted = {}
for _, name in ipairs(given.names) do
  wanted[assert(dimensions.named[name], "there is no dimension " .. name)] = true
end

local steep = {}
print(("%-18s %7s %18s %18s %18s"):format("ratio (s at 10 n)", "n", table.unpack(COMMANDS)))
for _, dimension in ipairs(dimensions.list) do
  if wanted[dimension] or not next(wanted) then
    local cells, count = {}, math.ceil(dimension.count * (dimension.bounded and 1 or given.scale))
    for index, command in ipairs(COMMANDS) do
      cells[index] = ""
      if (given.only or command) == command and (dimension.only or command) == command then
        local ratio
        ratio, cells[index] = measure(dimension, command, count)
        local has_failed = ratio ~= ratio
        steep[#steep + 1] = (ratio > STEEPEST or has_failed) and dimension.name .. " in " .. command or nil
      end
    end
    print(("%-18s %7d %18s %18s %18s"):format(dimension.name, count, table.unpack(cells)))
    io.stdout:flush()
  end
end
process.output("rm -r %s", folder)
print(("* at 3 n. Over %d: %s"):format(STEEPEST, steep[1] and table.concat(steep, ", ") or "none"))
