-- The flags that commands share, and the options of weft.run and weft.plan that they stand for.
-- A converter only checks a flag's form: whether the graph takes the value is the library's to say.

local flags = {}

local STATES = require("weft.base.policy").STATES
local BOOLEANS = { ["true"] = true, on = true, yes = true, ["1"] = true }
for _, word in ipairs { "false", "off", "no", "0" } do
  BOOLEANS[word] = false
end

---Makes an argparse converter that names the flag and the form that it wants.
---@param flag string
---@param form string
---@param parse fun(text: string): any returns nil or false to refuse
---@return function
function flags.converter(flag, form, parse)
  return function(text)
    local value = parse(text)
    if not value then
      return nil, ('%s takes %s, not "%s"'):format(flag, form, text)
    end
    return value
  end
end

---@param text? string
---@return integer?
function flags.whole(text)
  return text and text:find "^%d+$" and math.tointeger(tonumber(text)) or nil
end

---@param text string
---@return string?
function flags.path(text)
  return text ~= "" and text or nil
end

---@param flag string
---@param form string
---@return function
function flags.pair(flag, form)
  return flags.converter(flag, form, function(text)
    local across, down = text:match "^(%d+)[xX](%d+)$"
    across = tonumber(across)
    down = tonumber(down)
    return across and across > 0 and down > 0 and { across, down }
  end)
end

local to_size = flags.pair("--size", "WIDTHxHEIGHT, such as 1920x1080")

local to_setting = flags.converter("--set", "NAME=VALUE", function(text)
  return text:find "^[^=]+=" and { text:match "^([^=]+)=(.*)$" }
end)

---@param flag string
---@param form? string
---@return function
function flags.named_file(flag, form)
  return flags.converter(flag, form or "NAME=FILE", function(text)
    return text:find "^[^=]+=." and { text:match "^([^=]+)=(.*)$" }
  end)
end

local to_devices = flags.converter("--device", "numbers from `weft devices`, such as 0 or 0,1", function(text)
  local indices = {}
  for item in (text .. ","):gmatch "([^,]*)," do
    if not flags.whole(item) then
      return nil
    end
    indices[#indices + 1] = flags.whole(item)
  end
  return indices
end)

---@param flag string
---@return function
function flags.seconds(flag)
  return flags.converter(flag, "a number of seconds above 0", function(text)
    local seconds = tonumber(text)
    return seconds and seconds > 0 and seconds < math.huge and seconds
  end)
end

local to_seed = flags.converter("--shuffle", "a whole number", flags.whole)

local to_refresh = flags.converter("--refresh", "refreshes a second, from 1 to 10000", function(text)
  local rate = tonumber(text)
  return rate and rate >= 1 and rate <= 10000 and rate
end)

---23.976, 23.98, 29.97 and their like are how people write the rates that are 1000/1001 of a whole one.
---@param text string
---@return number?
local function rate_of(text)
  local frames, seconds = text:match "^(%d+)/(%d+)$"
  if frames then
    return tonumber(frames) / tonumber(seconds)
  end
  local rate = text:find "^[%d.]+$" and tonumber(text)
  if not rate then
    return nil
  end
  local whole = math.ceil(rate)
  local slowed = whole * 1000 / 1001
  return rate < whole and whole % 3 == 0 and math.abs(rate - slowed) < 0.005 and slowed or rate
end

local to_rate = flags.converter("--fps", "a rate above 0, such as 24, 23.976 or 30000/1001", function(text)
  local rate = rate_of(text)
  return rate and rate > 0 and rate < math.huge and rate
end)

---@param parser table
---@param help string
function flags.configure_refresh(parser, help)
  parser:option("--refresh", help):argname("HZ"):convert(to_refresh)
end

---@param parser table
---@param flag string
---@param help string
---@return table option
function flags.configure_file(parser, flag, help)
  return parser
    :option(flag, help)
    :argname("FILE")
    :convert(flags.converter(flag:match "%S+", "a file", flags.path))
end

---@param parser table
---@param help string of --trace-last
function flags.configure_tracing(parser, help)
  parser:option("--trace-last", help):argname("SECONDS"):convert(flags.seconds "--trace-last")
  parser:flag("--no-pass-times", "Time only whole batches on the GPU, which costs less.")
end

---Declares GRAPH and the shared flags.
---@param parser table
function flags.configure(parser)
  parser
    :argument("graph", "A script, a folder with graph.lua, a model, an ISF or Shadertoy file, or mpv hooks.")
    :argname("GRAPH")
    :args "+"
  parser:group(
    "Shared flags",
    parser:option("--size", "The output size."):argname("WxH"):convert(to_size),
    parser
      :option("--set", "Set a parameter. A list is written 1,2,3.")
      :argname("NAME=VALUE")
      :count("*")
      :convert(to_setting),
    parser
      :option("--in", "Give an input its file.")
      :argname("NAME=FILE")
      :count("*")
      :convert(flags.named_file "--in"),
    parser
      :option("--fps", "Frames a second, such as 24, 23.976 or 30000/1001.")
      :argname("RATE")
      :convert(to_rate),
    parser
      :option("--decoder", "What decodes videos; by default hardware if it can, else software.")
      :choices(require("weft.core").names.decoder),
    parser
      :option("--thermal", "One of " .. table.concat(STATES, ", ") .. ".")
      :argname("STATE")
      :choices(STATES),
    parser
      :option("--device", "As `weft devices` numbers them; default the best.")
      :argname("N[,N]")
      :convert(to_devices),
    parser
      :option("--split", "How several devices share the work.")
      :choices(require("weft.base.policy").SPLITS),
    parser
      :option("--timeout", "Fail after this long without progress; default 30.")
      :argname("S")
      :convert(flags.seconds "--timeout"),
    parser
      :option("--headroom", "The display's peak over its SDR white; default 1.")
      :argname("X")
      :convert(flags.converter("--headroom", "a number", tonumber)),
    parser:flag("--serial", "One queue, written order, full barriers and no aliasing."),
    parser
      :option("--shuffle", "Interleave the channels in a random legal order.")
      :argname("SEED")
      :convert(to_seed),
    parser:flag("--validate", "Turn on Vulkan validation; an error from it fails the run.")
  )
end

---Text that does not read as the type of `example` stays text, for the library to refuse.
---@param text string
---@param example weft.ParamValue
---@return any
local function as_type_of(text, example)
  if type(example) == "number" then
    return tonumber(text) or text
  elseif type(example) == "boolean" and BOOLEANS[text:lower()] ~= nil then
    return BOOLEANS[text:lower()]
  elseif type(example) == "table" then
    local list = {}
    for item in (text .. ","):gmatch "([^,]*)," do
      list[#list + 1] = tonumber(item) or item
    end
    return list
  end
  return text
end

---@param text string
---@param param? weft.Param
---@return any
function flags.value_of(text, param)
  for _, choice in ipairs(param and param.choices or {}) do
    if as_type_of(text, choice) == choice then
      return choice
    end
  end
  if not param then
    return text
  end
  return as_type_of(text, param.default)
end

---Of two flags that give one name, the later wins.
---@param args table
---@param graph { params: table<string, weft.Param> }
---@return weft.Options
function flags.options(args, graph)
  local options = { params = {}, inputs = {}, video = { decoder = args.decoder } }
  for key in ("size fps thermal headroom device split timeout serial shuffle validate"):gmatch "%S+" do
    options[key] = args[key]
  end
  for _, pair in ipairs(args.set) do
    options.params[pair[1]] = flags.value_of(pair[2], graph.params[pair[1]])
  end
  for _, pair in ipairs(args["in"]) do
    options.inputs[pair[1]] = pair[2]
  end
  return options
end

return flags
