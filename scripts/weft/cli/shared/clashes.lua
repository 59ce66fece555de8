-- Refuses a run whose files would replace what it reads, and a batch whose files would replace one another.

local core = require "weft.core"
local failure = require "weft.cli.shared.failure"
local lfs = require "lfs"
local model_files = require "weft.media.model_files"
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"

local clashes = {}

-- It stands for every frame of a sequence, being wider than any padding and unlike any real number.
local ANY_FRAME = 987654321987654321

---What is the same for every way to spell a path, through links too, whether or not it exists yet.
---@param path string
---@return string
local function identity(path)
  local found = lfs.attributes(path)
  if found then
    return found.dev .. ":" .. found.ino
  end
  local folder, name = path:match "^(.-)([^/]*)/*$"
  if name == "" or path == "." then
    return path
  end
  local above = identity(folder == "" and "." or folder)
  if name == ".." then
    return above:match "^(.*)/" or above
  end
  return name == "." and above or above .. "/" .. name
end

---A file or a sequence that a run reads or writes.
---@class weft.cli.Use
---@field pattern string
---@field job? { title?: string, fields?: table<string, string> } that writes it; nil for an input

---@param use weft.cli.Use
---@param number integer
---@return string
local function path_of(use, number)
  if not use.job and lfs.attributes(use.pattern, "mode") then
    return use.pattern
  end
  return paths.filled(core.sequence_path(use.pattern, number) or use.pattern, use.job and use.job.fields)
end

---@param one weft.cli.Use
---@param other weft.cli.Use
local function refuse(one, other)
  if one.job and other.job then
    local names = "{" .. table.concat(suggest.keys(one.job.fields), "}, {") .. "}"
    failure.usage(
      'the jobs for %s and for %s would both write "%s"; tell their files apart with some of %s',
      one.job.title,
      other.job.title,
      paths.filled(one.pattern, one.job.fields),
      names
    )
  elseif one.job or other.job then
    local job = assert(one.job or other.job)
    local input = one.job and other or one
    local writer = job.title and "the job for " .. job.title or "this run"
    failure.usage('%s would replace the input "%s"; write elsewhere', writer, input.pattern)
  end
end

---Any digits in a single file's name may be the number of a frame of some sequence.
---@param use weft.cli.Use of a single file
---@param sequences table<string, weft.cli.Use> by identity
local function check_against_sequences(use, sequences)
  local path = path_of(use, 0)
  local folder = paths.folder(path)
  for from in path:sub(#folder + 1):gmatch "()%d" do
    local before = path:sub(1, #folder + from - 1)
    for to = #before + 1, select(2, path:find("^%d+", #before + 1)) do
      local sequence = sequences[identity(before .. ANY_FRAME .. path:sub(to + 1))]
      local number = math.tointeger(tonumber(path:sub(#before + 1, to)))
      if sequence and number and identity(path_of(sequence, number)) == identity(path) then
        refuse(sequence, use)
      end
    end
  end
end

---@param pattern string
---@param job weft.cli.Job
local function check_fields(pattern, job)
  for name in pattern:gmatch(paths.FIELD) do
    if not job.fields[name] then
      local remedy = suggest.remedy(name, suggest.keys(job.fields))
      failure.usage('no --each or --wedge gives the {%s} of "%s"; %s', name, pattern, remedy)
    end
  end
end

---@param inputs string[] files and sequences
---@param outputs weft.cli.Use[]
local function check_uses(inputs, outputs)
  local uses = {}
  for _, path in ipairs(inputs) do
    -- A pipe or a terminal may well be both read and written.
    uses[#uses + 1] = (lfs.attributes(path, "mode") or "file") == "file" and { pattern = path } or nil
  end
  table.move(outputs, 1, #outputs, #uses + 1, uses)
  local singles, sequences = {}, {}
  for _, use in ipairs(uses) do
    local path = path_of(use, ANY_FRAME)
    local known = path == path_of(use, 0) and singles or sequences
    local key = identity(path)
    if known[key] then
      refuse(known[key], use)
    end
    known[key] = use
  end
  for _, key in ipairs(next(sequences) and suggest.keys(singles) or {}) do
    check_against_sequences(singles[key], sequences)
  end
end

---A model that cannot be read is left for its own job to report.
---@param inputs string[] which gets the files of the model, too
---@param model string
local function add_parts(inputs, model)
  local is_read, parts = pcall(model_files.list, model)
  if is_read then
    table.move(parts, 1, #parts, #inputs + 1, inputs)
  end
end

---@param jobs weft.cli.Job[]
---@param inputs string[] files and sequences
---@param patterns string[] that every job writes to
---@param keeps? boolean the files that are there are not written
function clashes.check_batch(jobs, inputs, patterns, keeps)
  local outputs, replaces = {}, nil
  for _, pattern in ipairs(patterns) do
    check_fields(pattern, jobs[1])
    for _, job in ipairs(jobs) do
      outputs[#outputs + 1] = { pattern = pattern, job = job }
      replaces = replaces
        or core.sequence_path(pattern, 0)
        or lfs.attributes(paths.filled(pattern, job.fields))
    end
  end
  -- One job might replace a later one's texture. Models are slow to read, so they wait until that can be.
  for index = 1, replaces and not keeps and #inputs or 0 do
    if model_files.is_name(inputs[index]) then
      add_parts(inputs, inputs[index])
    end
  end
  check_uses(inputs, outputs)
end

---@param build weft.Build of a run, or of one job
---@param patterns string[] that it writes to
function clashes.check_run(build, patterns)
  local inputs = table.move(build.inputs.files, 1, #build.inputs.files, 1, {})
  for _, model in pairs(patterns[1] and build.models.named or {}) do
    if model.path then
      add_parts(inputs, model.path)
    end
  end
  for _, pattern in ipairs(patterns) do
    check_uses(inputs, { { pattern = pattern, job = { fields = build.settings.fields } } })
  end
end

return clashes
