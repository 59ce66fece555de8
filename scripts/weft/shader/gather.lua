-- Reads all that a shader may include. Only the preprocessor knows which #include it will reach, so what is
-- wrong with one is kept until then.

local files = require "weft.shader.files"

---@class weft.glsl.Fault: weft.glsl.Place
---@field code string
---@field message string

---@class weft.glsl.Gathered
---@field files weft.glsl.File[] the shader, then its tables' entries, then the includes, then copies
---@field entry_count integer
---@field first_copy integer
---@field copies table<integer, integer> for an include that entries cannot share, its number within them
---@field targets table<weft.glsl.Directive, integer|weft.glsl.Fault> a file's number for each #include
---@field key string equal only for equal files

-- Just past what the preprocessor allows, so that it is the one to refuse a shader that includes them all.
local MAX_FILES, MAX_BYTES = 4096 + 2, 80 << 20

---@param at weft.glsl.Place
---@param code string
---@param message string
---@return table
local function fault(at, code, message)
  return { severity = "error", code = code, message = message, file = at.file, line = at.line }
end

---@param directive weft.glsl.Directive
---@param source weft.glsl.Source
---@param context weft.glsl.Context
---@param cache table
---@return weft.glsl.File
local function find(directive, source, context, cache)
  local name = directive.rest:match '^%s*"(.+)"%s*$' or directive.rest:match "^%s*<(.+)>%s*$"
  if not name then
    error(fault(directive, "shader", 'write this as #include "file.glsl"'))
  end
  local supplied = (source.includes or {})[name]
  if supplied then
    return files.of_source(supplied, cache)
  end
  local file, reason = files.find(name, directive.file, context.search or {}, cache)
  local message = ('cannot read the include "%s" (%s); check its path, or WEFT_PATH'):format(name, reason)
  return file or error(fault(directive, "missing-file", message))
end

---@param source weft.glsl.Source
---@param entries weft.glsl.Source[]
---@param context weft.glsl.Context
---@return weft.glsl.Gathered
local function gather(source, entries, context)
  local cache = context.includes or {}
  local list = { files.of_source(source, cache) }
  for index, entry in ipairs(entries) do
    list[index + 1] = files.of_source(entry, cache)
  end
  local numbers, targets, key, bytes = { [list[1]] = 1 }, {}, {}, 0

  ---@param directive weft.glsl.Directive
  ---@return integer|table
  local function follow(directive)
    if #list - #entries > MAX_FILES or bytes > MAX_BYTES then
      return fault(directive, "limit", "this shader names over 4096 includes, or over 64 MiB of them")
    end
    local found, file = pcall(find, directive, source, context, cache)
    if not found then
      return type(file) == "table" and file or error(file, 0)
    elseif not numbers[file] then
      list[#list + 1] = file
      numbers[file] = #list
      bytes = bytes + file.bytes
    end
    return numbers[file]
  end

  for _, file in ipairs(list) do
    key[#key + 1] = "file " .. file.serial
    for _, directive in ipairs(file.directives) do
      if directive.name == "include" then
        targets[directive] = targets[directive] or follow(directive)
        key[#key + 1] = math.type(targets[directive]) and targets[directive] or "fault"
      end
    end
  end
  return {
    files = list,
    entry_count = #entries,
    first_copy = #list + 1,
    copies = {},
    targets = targets,
    key = table.concat(key, " "),
  }
end

return gather
