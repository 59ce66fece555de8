-- The jobs that --each and --wedge stand for: one for every combination of their files and values.

local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local glob = require "weft.cli.batch.glob"
local params = require "weft.base.params"

local jobs = {}

local MOST_JOBS = 100000

---What a job has of its own.
---@class weft.cli.Job
---@field inputs table<string, string>
---@field params table<string, weft.ParamValue>
---@field fields table<string, string> what each {name} in a path stands for
---@field title string for people

---One file of an input, or one value of a parameter.
---@class weft.cli.Choice
---@field value any
---@field label string for paths
---@field title string
---@field folder? string the name of a file's
---@field ending? string a file's, with no dot
---@field files? string[] that it reads

---@class weft.cli.Axis
---@field name string
---@field kind "inputs"|"params"
---@field [integer] weft.cli.Choice

---@param name string
---@param pattern string
---@return weft.cli.Choice[]
local function files_of(name, pattern)
  local choices = {}
  for index, match in ipairs(glob.matches(pattern)) do
    choices[index] = {
      value = match.path,
      label = match.stem,
      title = match.path,
      folder = match.path:match "([^/]+)/[^/]*$" or ".",
      ending = match.path:match "[^/]%.([^./]*)$" or "",
      files = match.files,
    }
  end
  if not choices[1] then
    failure.raise("missing-file", 'no file matches "%s", of --each %s', pattern, name)
  end
  return choices
end

---A list's numbers have commas between them too, so each value takes as many as the list holds.
---@param name string
---@param listed string
---@param graph weft.Graph
---@param inputs table<string, true> those that flags give
---@return weft.cli.Choice[]
local function values_of(name, listed, graph, inputs)
  local param = graph.params[name]
  local length = param and type(param.default) == "table" and #param.default or 1
  local items = {}
  for item in (listed .. ","):gmatch "%s*([^,]-)%s*," do
    items[#items + 1] = item
  end
  if #items % length ~= 0 then
    failure.usage('each value of "%s" has %d numbers, but --wedge gives %d in all', name, length, #items)
  end
  local choices = {}
  for first = 1, #items, length do
    local typed = table.concat(items, ",", first, first + length - 1)
    local value = flags.value_of(typed, param)
    params.check(graph.params, { [name] = value }, inputs)
    choices[#choices + 1] = { value = value, label = typed:gsub("/", "_"), title = name .. "=" .. typed }
  end
  return choices
end

---@type { flag: string, single: string, kind: string, choices: function }[]
local KINDS = {
  { flag = "each", single = "in", kind = "inputs", choices = files_of },
  { flag = "wedge", single = "set", kind = "params", choices = values_of },
}

---A flag that repeats a name adds to its choices.
---@param args table
---@param graph weft.Graph
---@return weft.cli.Axis[]
function jobs.axes(args, graph)
  local axes, inputs = {}, {}
  for _, flag in ipairs { "each", "in" } do
    for _, pair in ipairs(args[flag]) do
      inputs[pair[1]] = true
    end
  end
  for _, row in ipairs(KINDS) do
    local named = {}
    for _, pair in ipairs(args[row.flag]) do
      local name = pair[1]
      if not named[name] then
        named[name] = { name = name, kind = row.kind }
        axes[#axes + 1] = named[name]
      end
      local choices = row.choices(name, pair[2], graph, inputs)
      table.move(choices, 1, #choices, #named[name] + 1, named[name])
    end
    for _, pair in ipairs(args[row.single]) do
      if named[pair[1]] then
        failure.usage('both --%s and --%s give "%s"; leave one out', row.single, row.flag, pair[1])
      end
    end
  end
  return axes
end

---@param axes weft.cli.Axis[]
---@param chosen weft.cli.Choice[] one of each
---@return weft.cli.Job
local function job_of(axes, chosen)
  local job = { inputs = {}, params = {}, fields = {} }
  local labels = {}
  local titles = {}
  for index, axis in ipairs(axes) do
    local choice = chosen[index]
    job[axis.kind][axis.name] = choice.value
    job.fields[axis.name] = choice.label
    job.fields[axis.name .. ".folder"] = choice.folder
    job.fields[axis.name .. ".ending"] = choice.ending
    labels[index] = choice.label
    titles[index] = choice.title
  end
  job.fields.name = job.fields.name or table.concat(labels, "_")
  job.title = table.concat(titles, ", ")
  return job
end

---The last axis changes fastest.
---@param axes weft.cli.Axis[]
---@return weft.cli.Job[]
function jobs.of(axes)
  local count = 1
  for _, axis in ipairs(axes) do
    count = count * #axis
    if count > MOST_JOBS then
      failure.raise("limit", "a batch has at most %d jobs; give fewer files or values", MOST_JOBS)
    end
  end
  local list = {}
  for number = 1, count do
    local chosen = {}
    local rest = number - 1
    for index = #axes, 1, -1 do
      chosen[index] = axes[index][rest % #axes[index] + 1]
      rest = rest // #axes[index]
    end
    list[number] = job_of(axes, chosen)
  end
  return list
end

return jobs
