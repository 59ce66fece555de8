-- Has the compiler preprocess a shader, and takes its answer apart into plain code and where that came from.

local compilers = require "weft.shader.compilers"
local home = require "weft.shader.home"
local lexer = require "weft.shader.lexer"
local params = require "weft.base.params"
local place = require "weft.shader.place"
local texts_of = require "weft.shader.texts"

---From this position on, the code is from this place.
---@class weft.glsl.Mark: weft.glsl.Place
---@field at integer
---@field number? integer of its file, among the gathered ones
---@field entry integer the table entry whose own file that is, from 1 over all tables; else 0
---@field pragma? string one of the shader's own, which comes first

---@class weft.glsl.Preprocessed
---@field code string with no directives
---@field marks weft.glsl.Mark[]
---@field reached weft.glsl.File[] in the order in which they were first entered
---@field shared_by_entries table<integer, true> the includes that an entry was the first to reach, uncopied
---@field extensions string[] directives, each at its place
---@field home weft.glsl.Home
---@field version? string what follows the first #version that was reached
---@field webgl boolean

---@class weft.glsl.Reader
---@field result weft.glsl.Preprocessed
---@field gathered weft.glsl.Gathered
---@field pieces string[]
---@field bytes integer of those
---@field here weft.glsl.Mark the place at the end of them
---@field entered table<weft.glsl.File, true>
---@field last_entry? integer the latest to have started, whose own any copy of an include is

---@param self weft.glsl.Reader
---@param code string
local function add_code(self, code)
  -- The compile then finds the character that was not GLSL, and tells its line.
  if code:find("<bad token>", 1, true) then
    code = code:gsub("<bad token>", "\u{a0}")
  end
  self.pieces[#self.pieces + 1] = code
  self.bytes = self.bytes + #code
  self.here.line = place.line_counter(code, self.here.line)(#code + 1)
end

---@param self weft.glsl.Reader
---@param pragma? string
local function add_mark(self, pragma)
  local marks, here = self.result.marks, self.here
  local last = marks[#marks]
  local replaces = last and last.at == self.bytes + 1 and not last.pragma
  marks[#marks + (replaces and 0 or 1)] = params.merge(here, { at = self.bytes + 1, pragma = pragma })
end

---@param self weft.glsl.Reader
---@param number integer
---@param line integer
local function enter(self, number, line)
  local file = self.gathered.files[number]
  if not self.entered[file] then
    self.entered[file] = true
    table.insert(self.result.reached, file)
  end
  add_code(self, "\n")
  local entry = number <= 1 + self.gathered.entry_count and number - 1 or 0
  self.last_entry = entry > 0 and entry or self.last_entry
  entry = number >= self.gathered.first_copy and self.last_entry or entry
  if self.last_entry and entry == 0 and number > 1 then
    self.result.shared_by_entries[number] = true
  end
  self.here = { at = 0, number = number, file = file.path, line = line, entry = entry }
  add_mark(self)
end

---The preprocessor takes the blanks out of a pragma.
---@param self weft.glsl.Reader
---@param pragma string
local function read_pragma(self, pragma)
  local result = self.result
  local kind, rest = pragma:match "^#pragma weft_(%a+)%((.*)%)$"
  if kind == "version" then
    result.version = result.version or rest
  elseif kind == "extension" then
    local directive = "#extension " .. rest:gsub(lexer.alias "", "")
    table.insert(result.extensions, place.directive(self.here.file, self.here.line) .. directive)
  elseif pragma == "#pragma webgl" then
    result.webgl = true
  else
    add_mark(self, pragma)
  end
end

---The output has a #line where each file starts or goes on, which may stand at the end of a line of code.
---glslang's own for an include has a quoted name, and is followed by Weft's.
---@param self weft.glsl.Reader
---@param output string
local function read_output(self, output)
  local position, from = 1, output:find("#", 1, true)
  while from do
    local directive, to = output:match("([^\n]*)()", from)
    local line, number = directive:match "^#line (%d+) (%d+)$"
    local starts_line = from == 1 or output:sub(from - 1, from - 1) == "\n"
    if line or directive:find '^#line %d+ "%d+"$' or starts_line then
      add_code(self, output:sub(position, from - 1))
      position = line and to + 1 or to
      if line then
        enter(self, tonumber(number) --[[@as integer]], tonumber(line) --[[@as integer]])
      elseif directive:find "^#pragma" then
        read_pragma(self, directive)
      end
    end
    from = output:find("#", to, true)
  end
  add_code(self, output:sub(position))
  self.result.code = table.concat(self.pieces)
end

---glslang finds a directive cut short only once it has passed its end, and then names the line after it.
---@param file weft.glsl.File
---@param problem table from weft.core
---@return integer
local function blamed_line(file, problem)
  local line = problem.line --[[@as integer]]
  local named = problem.message:match '^"#(%a+)"'
  local names = problem.message:find "preprocessor evaluation" and { ["if"] = true, elif = true }
    or { [named or ""] = true }
  for _, directive in ipairs(file.directives) do
    if
      names[directive.name]
      and directive.line <= problem.line
      and problem.line <= directive.last_line + 1
    then
      line = directive.line --[[@as integer]]
    end
  end
  return line
end

---@param problem table from weft.core
---@param gathered weft.glsl.Gathered
---@param faults weft.glsl.Fault[]
local function raise(problem, gathered, faults)
  local fault = faults[tonumber(problem.message:match "weft_fault_(%d+)")]
  if fault then
    place.fail(fault, fault.code, "%s", fault.message)
  end
  local file = gathered.files[tonumber(problem.file or "")]
  local first = gathered.files[1]
  local at = { file = (file or first).path, line = file and blamed_line(file, problem) or first.line }
  place.fail(at, problem.code, "%s", problem.message)
end

---@param gathered weft.glsl.Gathered
---@param its_home weft.glsl.Home
---@param options weft.glsl.Options
---@param defines string
---@return weft.glsl.Preprocessed
local function run(gathered, its_home, options, defines)
  local texts, faults = texts_of(gathered, its_home, defines, options.functions or {})
  local compiler = options.compiler or compilers.at()
  local output, problem = compiler:preprocess { texts = texts, stage = options.stage or "compute" }
  if not output then
    raise(problem --[[@as table]], gathered, faults)
  end
  local result =
    { marks = {}, reached = {}, shared_by_entries = {}, extensions = {}, home = its_home, webgl = false }
  local here = { at = 0, line = 1, entry = 0 }
  read_output(
    { result = result, gathered = gathered, pieces = {}, bytes = 0, here = here, entered = {} },
    output --[[@as string]]
  )
  return result
end

---What the file says of its home, if all its directives are reached.
---@param file weft.glsl.File
---@return weft.glsl.Home
local function likely_home(file)
  local version, webgl = nil, false
  for _, directive in ipairs(file.directives) do
    version = version or directive.name == "version" and directive.rest or nil
    webgl = webgl or directive.name == "pragma" and directive.rest:find "^%s*webgl%s*$" ~= nil
  end
  return home.new(version, webgl)
end

---Whether the preprocessor would find nothing to do: no directive, continued line or predefined macro.
---@param file weft.glsl.File
---@return boolean
local function is_plain(file)
  if file.directives[1] then
    return false
  end
  for _, sign in ipairs { "#", "\\", "__", "GL_", "VULKAN" } do
    if file.ending:find(sign, 1, true) then
      return false
    end
  end
  return true
end

---@param gathered weft.glsl.Gathered
---@param options weft.glsl.Options
---@param defines string as directives
---@return weft.glsl.Preprocessed
local function preprocess(gathered, options, defines)
  local file = gathered.files[1]
  local guess = likely_home(file)
  if defines == "" and not options.functions and is_plain(file) then
    local mark = { at = 1, file = file.path, line = file.line, entry = 0 }
    return {
      code = file.ending,
      marks = { mark },
      reached = { file },
      shared_by_entries = {},
      extensions = {},
      home = guess,
      webgl = false,
    }
  end
  local result = run(gathered, guess, options, defines)
  local found = home.new(result.version, result.webgl)
  if home.macros(found) ~= home.macros(guess) or found.webgl ~= guess.webgl then
    return run(gathered, found, options, defines)
  end
  return result
end

return preprocess
