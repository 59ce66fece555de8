-- Refuses a batch whose files would replace one another, or its inputs.

local core = require "weft.core"
local failure = require "weft.cli.shared.failure"
local lfs = require "lfs"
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

---A file or a sequence that a batch reads or writes.
---@class weft.cli.Use
---@field pattern string
---@field job? weft.cli.Job that writes it; nil for an input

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
    failure.usage('the job for %s would replace the input "%s"; write elsewhere', job.title, input.pattern)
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

---@param jobs weft.cli.Job[]
---@param inputs string[] files and sequences
---@param patterns string[] that every job writes to
function clashes.check(jobs, inputs, patterns)
  local uses = {}
  for index, path in ipairs(inputs) do
    uses[index] = { pattern = path }
  end
  for _, pattern in ipairs(patterns) do
    check_fields(pattern, jobs[1])
    for _, job in ipairs(jobs) do
      uses[#uses + 1] = { pattern = pattern, job = job }
    end
  end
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

return clashes
