-- The shell script of a farm's array job. Every word of the user's is quoted in it, so it stays text.

local paths = require "weft.base.paths"
local search = require "weft.base.search"

---The shared flags and the outputs, as `weft run` takes them.
---@param args table
---@return string[]
local function run_flags(args)
  local words = {}
  local function add(flag, value)
    words[#words + 1] = value and paths.quoted(value == true and flag or flag .. "=" .. value) or nil
  end
  add("--size", args.size and table.concat(args.size, "x"))
  add("--device", args.device and table.concat(args.device, ","))
  add("--fps", args.fps and ("%.17g"):format(args.fps))
  for key in ("decoder thermal split timeout headroom shuffle serial validate warmup strict"):gmatch "%S+" do
    add("--" .. key, args[key])
  end
  for _, key in ipairs { "set", "in", "out" } do
    for _, value in ipairs(args[key]) do
      add("--" .. key, type(value) == "table" and value[1] .. "=" .. value[2] or value)
    end
  end
  words[#words + 1] = "--"
  for _, path in ipairs(args.graph) do
    words[#words + 1] = paths.quoted(path)
  end
  return words
end

---@param args table
---@param chunks integer[][] the first and last frame of each
---@param command string
---@param folder string
---@return string
return function(args, chunks, command, folder)
  local lines = { "#!/bin/sh", "#SBATCH --job-name=weft", ("#SBATCH --array=0-%d"):format(#chunks - 1) }
  for _, key in ipairs { "partition", "gpus", "time" } do
    lines[#lines + 1] = args[key] and ("#SBATCH --%s=%s"):format(key, args[key])
  end
  lines[#lines + 1] = "# Under another scheduler, give the chunk's number as the first argument."
  lines[#lines + 1] = "case ${1:-$SLURM_ARRAY_TASK_ID} in"
  local step = args.frames and args.frames.step or 1
  for index, chunk in ipairs(chunks) do
    lines[#lines + 1] = ("%d) frames=%d-%d%s ;;"):format(
      index - 1,
      chunk[1],
      chunk[2],
      step > 1 and "x" .. step or ""
    )
  end
  lines[#lines + 1] = ('*) echo "give a chunk from 0 to %d" >&2; exit 2 ;;\nesac'):format(#chunks - 1)
  lines[#lines + 1] = ("cd %s || exit 3"):format(paths.quoted(folder))
  -- A scheduler need not pass the environment on.
  local folders = table.concat(search.folders(), ":")
  lines[#lines + 1] = folders ~= "" and "export WEFT_PATH=" .. paths.quoted(folders) or nil
  lines[#lines + 1] = ('exec %s run --frames "$frames" %s\n'):format(
    paths.quoted(command),
    table.concat(run_flags(args), " ")
  )
  return table.concat(lines, "\n")
end
