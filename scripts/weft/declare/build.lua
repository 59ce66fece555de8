-- One build: what a graph's build function has declared, with one set of parameters. Each of its parts is a
-- type of the module that alone writes it.
local binds = require "weft.declare.binds"
local compilers = require "weft.shader.compilers"
local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local events = require "weft.declare.events"
local fillers = require "weft.declare.fillers"
local input = require "weft.declare.input"
local journal = require "weft.declare.journal"
local mesh_pose = require "weft.declare.mesh_pose"
local models = require "weft.declare.models"
local output = require "weft.declare.output"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local pose_time = require "weft.declare.pose_time"
local resources = require "weft.declare.resources"
local shaders = require "weft.declare.shaders"
local texture = require "weft.declare.texture"
local timeline = require "weft.declare.timeline"
local transcript = require "weft.declare.transcript"
local upload = require "weft.declare.upload"
local variants = require "weft.declare.variants"
local workgroups = require "weft.declare.workgroups"

---@class weft.Build
---@field graph weft.Graph
---@field settings weft.Settings
---@field token table what its handles carry, to be told from another build's
---@field warnings weft.Diagnostic[]
---@field native weft.core.Graph to plan or to run; declarations go through the journal
---@field journal weft.Journal
---@field site weft.Site
---@field scaling weft.Scaling
---@field resources weft.Resources
---@field passes weft.Passes
---@field events weft.Events
---@field variables weft.Variables
---@field fillers weft.Fillers
---@field inputs weft.Inputs
---@field timeline weft.Timeline
---@field uploads weft.Uploads
---@field outputs weft.Outputs
---@field models weft.Models
---@field poses weft.Poses
---@field textures weft.Textures
---@field shaders weft.ShaderCache
---@field variants weft.Variants
---@field workgroups weft.Workgroups
---@field transcript? weft.Transcript of a build that the next may follow
---@field revision? weft.Revision what made it of an earlier one; closing undoes that, unless it is retained
local Build = {}
Build.__index = Build

---What the layer above knows of a build before it is declared.
---@class weft.Foreknown
---@field general? boolean every `specialize` is to be left undone, for Build:specialized
---@field tuned? table<string, weft.Tuned> for this device, by shader
---@field nominal_sizes? table<string, weft.Size> of the outputs, with these parameters
---@field complaint? string about the file that `tuned` would have come from
---@field transcribed? boolean a build with other parameters may follow it

---What there is of a build before its first declaration.
---@class weft.Outset
---@field graph weft.Graph
---@field settings weft.Settings
---@field known weft.Foreknown
---@field token table
---@field site weft.Site
---@field scaling weft.Scaling

---Gives a build an empty graph of libweft.
---@param build weft.Build
local function open(build)
  build.native = diagnostic.check(core.graph(build.shaders.compiler, build.graph, build.settings))
  build.journal = journal.new(build.native)
end

---@param outset weft.Outset
---@return weft.Build
function Build.new(outset)
  local graph, settings, known = outset.graph, outset.settings, outset.known
  local self = setmetatable({
    graph = graph,
    settings = settings,
    token = outset.token,
    warnings = {},
    site = outset.site,
    scaling = outset.scaling,
    resources = resources.new(),
    passes = pass.new(),
    events = events.new(),
    variables = binds.new(),
    fillers = {},
    inputs = input.new(),
    timeline = timeline.new(settings),
    uploads = upload.new(),
    outputs = output.new(),
    models = models.new(),
    poses = mesh_pose.new(),
    textures = texture.new(),
    shaders = shaders.new(compilers.at(graph.priorities.compile, settings.timeout)),
    variants = variants.new(known.general),
    workgroups = workgroups.new(known.tuned, settings.workgroups),
    transcript = known.transcribed and transcript.new(known) or nil,
  }, Build)
  open(self)
  return self
end

---Frees the graph in libweft. Plans and runs keep what they need of it, and the build can still be copied.
function Build:close()
  if self.revision then
    self.revision:swap(self.native)
    self.revision = nil
  end
  self.native:close()
end

Build.__close = Build.close

---The same build, which stays open when this one is closed. The caller closes it.
---@return weft.Build
function Build:retained()
  self.revision = nil
  return setmetatable(params.merge(self, { native = self.native:retain() }), Build)
end

---A complete and finished build with the same graph as this, which now has the revision's numbers in both.
---The caller closes it.
---@param settings weft.Settings
---@param revision weft.Revision
---@param calls weft.Transcript
---@return weft.Build? nil if the graph cannot take those numbers
function Build:revised(settings, revision, calls)
  if not (pose_time.settle(revision) and revision:swap(self.native)) then
    return nil
  end
  local own = {
    settings = settings,
    native = self.native:retain(),
    variables = binds.with_functions(self.variables, revision.variables),
    fillers = fillers.with_functions(self.fillers, revision.successors),
    passes = pass.with_handlers(self.passes, revision.successors),
    timeline = timeline.with_successors(self.timeline, revision.successors),
    transcript = calls,
    revision = revision,
  }
  return setmetatable(params.merge(self, own), Build)
end

---Calls `fn(self, ...)`, and closes the build if that fails.
---@param fn fun(build: weft.Build, ...: any)
---@param ... any
---@return weft.Build self
function Build:guard(fn, ...)
  local ok, problem = pcall(fn, self, ...)
  if not ok then
    self:close()
    error(problem)
  end
  return self
end

---Notes something that the build goes on without. If it has no place, it is at the declaration under way.
---@param warning weft.core.Problem
function Build:add_warning(warning)
  local origin, model = self.site.origin, self.settings.inputs.model
  -- A model that stands as the graph has no lines, and the one that replaces it takes its blame.
  local is_replaced = type(model) == "string" and not origin.line and origin.file == self.graph.origin.file
  table.insert(self.warnings, diagnostic.new(warning, is_replaced and { file = model } or origin))
end

---@param code string
---@param format string
---@param ... any
function Build:warn(code, format, ...)
  self:add_warning { severity = "warning", code = code, message = format:format(...) }
end

---Compiles the shaders and checks the whole graph.
---@return weft.Diagnostic[]
function Build:problems()
  local problems = {}
  for _, problem in ipairs(self.native:finish()) do
    -- A problem with no message stands for one that the library has reported itself.
    if problem.message ~= "" then
      -- A still that is written has become a copy, which the script knows by the still's name.
      problem.message = problem.message:gsub('"@copy:', '"')
      table.insert(problems, diagnostic.new(problem, self.graph.origin))
    end
  end
  return problems
end

---Raises the first problem.
function Build:finish()
  local first = self:problems()[1]
  if first then
    error(first)
  end
end

---Declares everything again in a new graph, which is unfinished. `after` may declare more behind each pass.
---@param after fun(record: weft.PassRecord)
function Build:interleave(after)
  local old = self.journal
  self:close()
  open(self)
  self.passes = pass.new()
  old:replay(self.journal, function(record)
    pass.append(self, record)
    after(record)
  end)
end

---Declares everything again in a new graph, which is unfinished, with some passes ahead of all the others.
---@param records weft.PassRecord[] they must depend on no other
function Build:move_to_front(records)
  local old, moved = self.journal, {}
  self:close()
  open(self)
  self.passes = pass.new()
  old:replay(self.journal, function(record)
    for _, first in ipairs(next(moved) and {} or records) do
      moved[first] = true
      pass.append(self, first)
    end
    if not moved[record] then
      pass.append(self, record)
    end
  end)
end

---A build with a graph of its own, and otherwise the same parts: every id means the same in both.
---@param build weft.Build
---@param change fun(copy: weft.Build, record: weft.PassRecord): weft.PassRecord
---@return weft.Build
local function copy_of(build, change)
  local copy = setmetatable(params.merge(build), Build)
  open(copy)
  return copy:guard(function()
    build.journal:replay(copy.journal, function(record)
      copy.journal:add_pass(change(copy, record))
    end)
  end)
end

---An open build like this one, which may have been closed. The caller closes it.
---@return weft.Build
function Build:copy()
  return copy_of(self, function(_, record)
    return record
  end)
end

---A copy of a general build, in which the passes with `specialize` have their variants.
---@return weft.Build
function Build:specialized()
  local copy = copy_of(self, variants.specialize)
  copy.variants = variants.all_specialized(self.variants)
  return copy
end

return Build
