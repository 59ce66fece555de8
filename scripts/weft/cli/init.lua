-- Picks the command, parses its arguments, and turns what it raises into a message and an exit status.

local argparse = require "argparse"
local failure = require "weft.cli.shared.failure"

---Where this copy of Weft keeps its modules, as entries for `package.path` and `package.cpath`.
---@class weft.cli.Home
---@field path string
---@field cpath string
---@field command string the launcher's real path
---@field share string the folder of its other files

---@class weft.cli.Command
---@field configure? fun(parser: table) declares its arguments on an argparse parser
---@field takes_all? boolean gets its arguments unparsed, as `args.all`, unless the first asks for help
---@field main fun(args: table, home: weft.cli.Home): integer? returns the exit status; default 0

local cli = { VERSION = "0.1.0" }

-- Each is the module `weft.cli.NAME`, loaded only when it is asked for.
local COMMANDS = {
  { "run", "Render a graph." },
  { "view", "Show a graph in a window, and reload it on save." },
  { "check", "Find every problem in a graph, with no GPU." },
  { "plan", "Show a graph's schedule and memory, with no GPU." },
  { "inspect", "Write a page that shows a frame's graph, pictures, times and memory." },
  { "test", "Run Busted specs." },
  { "new", "Start a graph in a new folder." },
  { "import", "Write a model, or an ISF, Shadertoy or mpv shader, as a graph to edit." },
  { "tune", "Find the fastest workgroup shapes on this device." },
  { "precompile", "Compile every state and variant of a graph ahead." },
  { "pack", "Create, list, verify or extract a pack, or pack a streamed texture." },
  { "farm", "Render a range of frames on a Slurm cluster." },
  { "devices", "List the GPUs." },
  { "env", "Print LUA_PATH and LUA_CPATH as shell exports." },
}

---@param parser table
---@param message string
local function refuse(parser, message)
  failure.usage("%s\n\n%s", message, parser:get_usage())
end

---@param wanted? string|true the command whose arguments it is to know, or all
---@return table parser
function cli.parser(wanted)
  local parser = argparse("weft", "Weft runs frame graphs, written in Lua, on the GPU.")
    :epilog("`weft COMMAND --help` lists a command's flags.")
    :command_target("command")
    :usage_max_width(100)
    :help_max_width(100)
    :help_description_margin(28)
  parser:flag("--version", "Print the version and exit."):action(function()
    print("weft " .. cli.VERSION)
    os.exit(0)
  end)
  rawset(parser, "error", refuse)
  for _, entry in ipairs(COMMANDS) do
    local command = parser:command(entry[1], entry[2])
    rawset(command, "error", refuse)
    local configure = (wanted == true or entry[1] == wanted) and require("weft.cli." .. entry[1]).configure
    if configure then
      configure(command)
    end
  end
  return parser
end

---argparse would take the "-.mkv" of `--out -.mkv` for a flag.
---@param argv string[]
---@return string[]
local function join_piped_outputs(argv)
  local joined = {}
  for _, word in ipairs(argv) do
    if word:find "^%-%.%w+$" and (joined[#joined] == "--out" or joined[#joined] == "-o") then
      joined[#joined] = "--out=" .. word
    else
      joined[#joined + 1] = word
    end
  end
  return joined
end

---@param argv string[]
---@param home weft.cli.Home
---@return integer
local function dispatch(argv, home)
  local parser = cli.parser(argv[1])
  if #argv == 0 then
    io.stderr:write(parser:get_help(), "\n")
    return failure.USAGE
  end
  local known = package.loaded["weft.cli." .. argv[1]]
  local unparsed = known and known.takes_all and argv[2] ~= "--help" and argv[2] ~= "-h"
  local args = unparsed and { command = argv[1], all = { table.unpack(argv, 2) } }
    or parser:parse(join_piped_outputs(argv))
  local command = require("weft.cli." .. args.command)
  -- A graph's script may call os.setlocale, which must not change a report. Specs are hosts, and keep theirs.
  local main = command.takes_all and command.main or require("weft.base.locale").neutral(command.main)
  local status = main(args, home)
  local flushed, reason = io.stdout:flush()
  if not flushed then
    failure.raise("io", "cannot write to standard output: %s", reason)
  end
  return status or 0
end

---Runs one command line.
---@param argv string[] what follows the program's name
---@param home weft.cli.Home
---@return integer status
function cli.main(argv, home)
  local ok, result = pcall(dispatch, argv, home)
  local devices = package.loaded["weft.run.devices"]
  if devices then
    devices.leave()
  end
  return ok and result or failure.report(result)
end

return cli
