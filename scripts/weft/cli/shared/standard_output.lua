-- A video on standard output, which then takes nothing else.

local core = require "weft.core"
local failure = require "weft.cli.shared.failure"

local standard_output = {}

---@param value string as FILE or NAME=FILE
---@return boolean
local function is_named(value)
  return core.video_target(value:match "^[^=/]+=(.*)$" or value) == "standard output"
end

---If a video goes there, whatever a script prints goes to standard error from now on.
---@param args table of `weft run`
function standard_output.reserve(args)
  local users = {}
  for _, value in ipairs(args.out) do
    users[#users + 1] = is_named(value) and "--out " .. value or nil
  end
  for _, pair in ipairs(args.capture) do
    users[#users + 1] = is_named(pair[2]) and "--capture " .. table.concat(pair, "=") or nil
  end
  if not users[1] then
    return
  end
  for _, flag in ipairs { "stats", "trace" } do
    users[#users + 1] = args[flag] and is_named(args[flag]) and ("--%s %s"):format(flag, args[flag]) or nil
  end
  if users[2] then
    failure.usage(
      "%s and %s would both write to standard output; give one of them a file",
      users[1],
      users[2]
    )
  end
  core.reserve_output()
end

return standard_output
