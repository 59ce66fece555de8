-- Joins a shader and what it includes into one unit, leaving out what `#if` surely disables.

local Conditions = require "weft.shader.conditions"
local files = require "weft.shader.files"
local place = require "weft.shader.place"
local tables = require "weft.shader.tables"

---@class weft.glsl.Unit
---@field files string[] every path read
---@field has_local_size boolean
---@field declarations weft.glsl.Declaration[] in source order
---@field origin weft.glsl.Place its first line
---@field source weft.glsl.Source
---@field context weft.glsl.Context
---@field pieces string[] its text
---@field uniforms { node: weft.glsl.Node, piece: integer, sure: boolean }[] its loose uniforms
---@field extensions string[]
---@field version integer?
---@field tables weft.glsl.Table[]? those whose entries follow its text
---@field spirv string? instead of any text, a ready module as the compiler takes it
---@field webgl boolean? it has `#pragma webgl`
---@field shade weft.glsl.Node?
---@field conditions weft.glsl.Conditions as they stand at its end
---@field tested table<string, boolean> the macros on which all this depends
---@field hidden_braces boolean? macros or undecided conditions keep its braces from being counted
---@field incomplete boolean? an include is missing, which `defines` may yet switch off

---@class weft.glsl.Walk
---@field unit weft.glsl.Unit
---@field cache table
---@field final boolean whether `defines` are known
---@field numbers table<weft.glsl.File, integer> each file's place in unit.files
---@field open table<weft.glsl.File, boolean>
---@field depth integer
---@field inclusions integer
---@field bytes integer
---@field nodes integer
---@field in_entry? boolean what has been included already is then left out

local MAX_DEPTH, MAX_INCLUSIONS = 64, 4096
-- Over a shader and each inclusion.
local MAX_BYTES, MAX_NODES = 64 << 20, 1000000

---@type fun(walk: weft.glsl.Walk, file: weft.glsl.File)
local walk_file

---@param walk weft.glsl.Walk
---@param text string
local function emit(walk, text)
  local pieces = walk.unit.pieces
  pieces[#pieces + 1] = text
end

---@param walk weft.glsl.Walk
---@param file weft.glsl.File
local function enter(walk, file)
  local unit = walk.unit
  if walk.in_entry and walk.numbers[file] then
    return
  elseif not walk.numbers[file] then
    unit.files[#unit.files + 1] = file.path
    walk.numbers[file] = #unit.files
  end
  if not file.once then
    return walk_file(walk, file)
  end
  -- A real guard, since only the compiler may know whether an earlier inclusion counts.
  local guard = "weft_once_" .. walk.numbers[file]
  if unit.conditions:lookup(guard) ~= "" then
    unit.conditions:define(guard, "")
    emit(walk, ("\n#ifndef %s\n#define %s"):format(guard, guard))
    walk_file(walk, file)
    emit(walk, "\n#endif")
  end
end

---@param walk weft.glsl.Walk
---@param node weft.glsl.Node
---@param name string
---@param reason string?
local function report_missing(walk, node, name, reason)
  local branch = walk.unit.conditions.branch
  if branch.outer and not walk.final then
    walk.unit.incomplete = true
  elseif branch.doubt then
    emit(walk, ("#error cannot read the include %s"):format((name:gsub("[^%w_./-]", "_"))))
  else
    place.fail(node, "missing-file", 'cannot read the include "%s" (%s); check its path', name, reason)
  end
end

---@type table<string, fun(walk: weft.glsl.Walk, node: weft.glsl.Node)>
local DIRECTIVES = {}

function DIRECTIVES.include(walk, node)
  local name = node.rest:match '^%s*"(.+)"%s*$' or node.rest:match "^%s*<(.+)>%s*$"
  if not name then
    place.fail(node, "shader", 'write this as #include "file.glsl"')
  end
  local supplied = (walk.unit.source.includes or {})[name]
  local file, reason
  if supplied then
    file = files.inline(supplied, walk.cache)
  else
    file, reason = files.find(name, node.file, walk.unit.context.search or {}, walk.cache)
  end
  if not file then
    return report_missing(walk, node, name, reason)
  end
  walk.inclusions = walk.inclusions + 1
  if walk.depth >= MAX_DEPTH and walk.open[file] then
    place.fail(node, "shader", '"%s" ends up including itself; start it with #pragma once', name)
  elseif walk.depth >= MAX_DEPTH then
    place.fail(node, "limit", 'at "%s" includes nest more than %d deep; flatten them', name, MAX_DEPTH)
  elseif walk.inclusions > MAX_INCLUSIONS then
    place.fail(node, "limit", 'with "%s" there are over %d includes; use #pragma once', name, MAX_INCLUSIONS)
  end
  enter(walk, file)
end

function DIRECTIVES.version(walk, node)
  walk.unit.version = walk.unit.version or tonumber(node.rest:match "^%s*(%d%d%d)%f[%D]")
  if not walk.unit.version then
    place.fail(node, "shader", "write this as #version 460, or leave it out")
  end
end

function DIRECTIVES.extension(walk, node)
  if walk.unit.conditions.branch.doubt then
    emit(walk, node.text)
  else
    table.insert(walk.unit.extensions, place.directive(node.file, node.line) .. node.text)
  end
end

function DIRECTIVES.pragma(walk, node)
  local word = node.rest:match "^%s*(%a+)%s*$"
  walk.unit.webgl = walk.unit.webgl or word == "webgl"
  emit(walk, (word == "once" or word == "webgl") and "" or node.text)
end

-- Diagnostics name the lines that an editor shows.
function DIRECTIVES.line() end

---@param walk weft.glsl.Walk
---@param node weft.glsl.Node
---@param floor weft.glsl.Branch
local function walk_directive(walk, node, floor)
  local unit = walk.unit
  local was_live = unit.conditions.branch.live
  if unit.conditions:follow(node, floor) then
    -- Skipped lines are left out, and the compiler may skip a #line, so the count starts afresh.
    emit(walk, (was_live and "" or "\n") .. node.text .. place.directive(node.file, node.last_line))
  elseif was_live and DIRECTIVES[node.name] then
    DIRECTIVES[node.name](walk, node)
    emit(walk, place.directive(node.file, node.last_line))
  elseif was_live then
    unit.has_local_size = unit.has_local_size or node.rest:find "local_size_[xyz]" ~= nil
    emit(walk, node.text)
  end
  unit.hidden_braces = unit.hidden_braces
    or unit.conditions.branch.doubt ~= nil
    or node.rest:find "[{}]" ~= nil
end

---@param node weft.glsl.Node
---@return string
local function kind_of(node)
  if node.tag == "block" and (node.storage == "uniform" or node.storage == "buffer") then
    return "block"
  elseif node.storage ~= "uniform" then
    return "input"
  end
  return node.type:match "^[iu]?(sampler)[123CB]" or node.type:match "^[iu]?(image)[123CB]" or "value"
end

---@param unit weft.glsl.Unit
---@param node weft.glsl.Node
local function declare(unit, node)
  local kind = kind_of(node)
  if kind == "block" and node.before:find "push_constant" and not unit.conditions.branch.doubt then
    local name = node.declarators[1].name
    place.fail(node, "unsupported", 'Weft cannot bind the push constants "%s"; remove push_constant', name)
  end
  local stores = kind == "image" or node.storage == "buffer"
  local access = stores and ((node.before .. node.after):match "%f[%a](%a+)only" or "both") or nil
  for _, each in ipairs(node.declarators) do
    unit.declarations[#unit.declarations + 1] = {
      name = each.name,
      file = each.file,
      line = each.line,
      kind = kind,
      default = each.value ~= nil,
      access = access,
    }
  end
  if kind ~= "block" and kind ~= "input" then
    table.insert(
      unit.uniforms,
      { node = node, piece = #unit.pieces, sure = not unit.conditions.branch.doubt }
    )
  end
end

function walk_file(walk, file)
  local unit = walk.unit
  local conditions, floor = unit.conditions, unit.conditions.branch
  walk.depth, walk.open[file] = walk.depth + 1, true
  walk.bytes, walk.nodes = walk.bytes + file.bytes, walk.nodes + #file.nodes // 2
  if walk.bytes > MAX_BYTES or walk.nodes > MAX_NODES then
    local message = "with its includes this shader has over %d MiB, or %d directives and declarations"
    place.fail(unit.origin, "limit", message, MAX_BYTES >> 20, MAX_NODES)
  end
  emit(walk, place.directive(file.path, file.line))
  for _, node in ipairs(file.nodes) do
    if node.tag == "directive" then
      walk_directive(walk, node, floor)
    elseif conditions.branch.live then
      emit(walk, node.text)
      if node.declarators then
        declare(unit, node)
      end
      unit.has_local_size = unit.has_local_size or node.tag == "local_size"
      unit.shade = unit.shade or node.tag == "function" and node or nil
    end
  end
  if conditions.branch ~= floor then
    place.fail(conditions.branch.opener, "shader", "this #%s has no #endif", conditions.branch.opener.name)
  end
  walk.depth, walk.open[file] = walk.depth - 1, nil
end

---@param source weft.glsl.Source
---@param cache table
---@return weft.glsl.File
local function open(source, cache)
  if source.text then
    return files.inline(source, cache)
  end
  local file, reason = files.open(source.path, cache)
  if not file then
    local origin = source.origin or {}
    local at = { file = origin.file or origin[1], line = origin.line or origin[2] }
    place.fail(at, "missing-file", 'cannot read the shader "%s" (%s); check its path', source.path, reason)
  end
  return file --[[@as weft.glsl.File]]
end

---@param walk weft.glsl.Walk
---@param owner weft.glsl.Table
local function add_entries(walk, owner)
  for index, source in ipairs(owner.entries) do
    local file = open(source, walk.cache)
    for level = 0, owner.depth do
      local text, macros = tables.entry(file, owner, index, level)
      walk_file(walk, files.inline({ text = text, file = file.path, line = file.line }, walk.cache))
      for _, name in ipairs(macros) do
        walk.unit.conditions:define(name, nil)
        emit(walk, "\n#undef " .. name)
      end
    end
  end
  emit(walk, tables.switches(owner))
end

---@param source weft.glsl.Source
---@param context weft.glsl.Context
---@param defines? table<string, string> nil while they are not yet known
---@param called? weft.glsl.Table[]
---@return weft.glsl.Unit
local function expand(source, context, defines, called)
  local cache, conditions = context.includes or {}, Conditions.new(defines or {})
  local ready = source.path and source.path:lower():find "%.spv$"
  local file = ready and { path = source.path, line = 1 } or open(source, cache)
  local unit = {
    files = {},
    has_local_size = false,
    declarations = {},
    origin = { file = file.path, line = file.line },
    source = source,
    context = context,
    pieces = {},
    uniforms = {},
    extensions = {},
    conditions = conditions,
    tested = conditions.tested,
  }
  local walk = {
    unit = unit,
    cache = cache,
    final = defines ~= nil,
    numbers = {},
    open = {},
    depth = 0,
    inclusions = 0,
    bytes = 0,
    nodes = 0,
  }
  if ready then
    unit.has_local_size, unit.spirv = true, files.spirv(source.path) or open(source, cache) --[[@as string]]
  elseif source.text then
    walk_file(walk, file)
  else
    enter(walk, file)
  end
  unit.tables, walk.in_entry = called, true
  for _, owner in ipairs(called or {}) do
    add_entries(walk, owner)
  end
  return unit
end

return expand
