-- GLSL as a unit: preprocessed with all that it includes, and scanned for its declarations.

local copies = require "weft.shader.copies"
local defines_of = require "weft.shader.defines"
local gather = require "weft.shader.gather"
local lexer = require "weft.shader.lexer"
local new_unit = require "weft.shader.unit"
local place = require "weft.shader.place"
local preprocess = require "weft.shader.preprocess"
local scan = require "weft.shader.scan"
local statements = require "weft.shader.statements"

---What a shader's text depends on, besides its files.
---@class weft.glsl.Options
---@field stage? weft.core.Stage default compute
---@field defines? table<string, string|number|boolean> `true` is 1, and `false` leaves the name undefined
---@field functions? weft.glsl.Table[]
---@field compiler? weft.core.Compiler

local MAX_STATEMENTS = 1000000
-- Its tokens take a hundred times as much.
local MAX_WEBGL_BYTES = 2 << 20

---By all that they depend on, for as long as any build holds them.
---@type table<string, weft.glsl.Unit>
local known = setmetatable({}, { __mode = "v" })

---Reads preprocessed code from its start to its end, and knows the place of each position on the way.
---@class weft.glsl.Cursor
---@field code string
---@field marks weft.glsl.Mark[]
---@field next integer the first mark that has not been passed
---@field position integer of the first character that has not been taken
---@field line_at fun(position: integer): integer counts from 0
---@field mark weft.glsl.Mark
---@field mark_line integer what line_at gave for that
---@field taken string[] the text passed since the last piece ended
local Cursor = {}
Cursor.__index = Cursor

---@param position integer
---@return weft.glsl.Place
function Cursor:move_to(position)
  while self.marks[self.next] and self.marks[self.next].at <= position do
    local mark = self.marks[self.next]
    local taken = self.taken
    taken[#taken + 1] = self.code:sub(self.position, mark.at - 1)
    taken[#taken + 1] = mark.entry ~= self.mark.entry and statements.entry_mark(mark.entry) or ""
    taken[#taken + 1] = (mark.pragma and "\n" .. mark.pragma or "") .. place.directive(mark.file, mark.line)
    self.mark = mark
    self.mark_line = self.line_at(mark.at)
    self.position = mark.at
    self.next = self.next + 1
  end
  return { file = self.mark.file, line = self.mark.line + self.line_at(position) - self.mark_line }
end

---The text from the end of the last piece to just before `position`.
---@param position integer
---@return string
function Cursor:take(position)
  self:move_to(position)
  local piece = table.concat(self.taken) .. self.code:sub(self.position, position - 1)
  self.taken = {}
  self.position = position
  return piece
end

---@param node weft.glsl.Node
---@return string
local function kind_of(node)
  if node.tag == "block" and (node.storage == "uniform" or node.storage == "buffer") then
    return "block"
  elseif node.storage ~= "uniform" then
    return "input"
  elseif node.type:find "^[iu]?texture[123CB]" or node.type == "sampler" or node.type == "samplerShadow" then
    return "sampler"
  end
  return node.type:match "^[iu]?(sampler)[123CB]" or node.type:match "^[iu]?(image)[123CB]" or "value"
end

---@param node weft.glsl.Node
---@param kind string
---@param declarator weft.glsl.Declarator
---@return boolean
local function is_list(node, kind, declarator)
  local is_resource = kind == "value" and (node.type:find "^[iu]?texture" or node.type:find "^sampler")
    or kind ~= "value" and kind ~= "input"
  return is_resource and ((declarator.array or "") .. (node.type_array or "")):find "^%[%s*%]%s*$" ~= nil
end

---@param unit weft.glsl.Unit
---@param node weft.glsl.Node
---@param cursor weft.glsl.Cursor
local function declare(unit, node, cursor)
  local kind = kind_of(node)
  local is_loose = kind ~= "block" and kind ~= "input"
  if is_loose then
    table.insert(unit.pieces, cursor:take(node.from))
  end
  local stores = kind == "image" or node.storage == "buffer"
  local access = stores and ((node.before .. node.after):match "%f[%a](%a+)only" or "both") or nil
  for _, each in ipairs(node.declarators) do
    local at = cursor:move_to(each.at)
    each.file, each.line = at.file, at.line
    table.insert(unit.declarations, {
      name = each.name,
      file = at.file,
      line = at.line,
      kind = kind,
      default = each.value ~= nil,
      access = access,
      is_list = is_list(node, kind, each) or nil,
    })
  end
  if is_loose then
    -- A mark just after the declaration belongs to the next piece.
    node.ending = cursor:move_to(node.to - 1)
    cursor:take(node.to - 1)
    cursor.position = node.to
    table.insert(unit.pieces, "")
    table.insert(unit.uniforms, { node = node, piece = #unit.pieces })
  end
end

---@param unit weft.glsl.Unit
---@param marks weft.glsl.Mark[]
local function read_code(unit, marks)
  local cursor = setmetatable({
    code = unit.code,
    marks = marks,
    next = 1,
    position = 1,
    line_at = place.line_counter(unit.code, 0),
    mark = { at = 1, line = 1, entry = 0 },
    mark_line = 0,
    taken = {},
  }, Cursor)
  for _, node in ipairs(scan(unit.code, unit.origin)) do
    local at = cursor:move_to(node.from)
    node.file, node.line = at.file, at.line
    if node.declarators then
      declare(unit, node, cursor)
    end
    unit.has_local_size = unit.has_local_size or node.tag == "local_size"
    unit.shade = unit.shade or node.tag == "function" and node or nil
  end
  table.insert(unit.pieces, cursor:take(#unit.code + 1))
end

---@param unit weft.glsl.Unit
---@param reached weft.glsl.File[]
local function check_size(unit, reached)
  local bytes = 0
  for _, file in ipairs(reached) do
    bytes = bytes + file.bytes
  end
  if unit.home.webgl and bytes > MAX_WEBGL_BYTES then
    place.fail(unit.origin, "limit", "a WebGL shader may have %d MiB of code", MAX_WEBGL_BYTES >> 20)
  elseif #unit.code > MAX_STATEMENTS and select(2, unit.code:gsub(";", ";")) > MAX_STATEMENTS then
    place.fail(unit.origin, "limit", "with its includes this shader has over %d statements", MAX_STATEMENTS)
  end
end

---@param source weft.glsl.Source
---@param gathered weft.glsl.Gathered
---@param options weft.glsl.Options
---@param defines string
---@return weft.glsl.Unit
local function make_unit(source, gathered, options, defines)
  local root = gathered.files[1]
  local unit = new_unit { file = root.path, line = root.line }
  local result = (options.functions and copies.preprocess or preprocess)(gathered, options, defines)
  unit.entry = source.entry
  unit.gathered = gathered
  unit.home = result.home
  unit.code = result.code
  unit.extensions = result.extensions
  for _, file in ipairs(result.reached) do
    unit.files[#unit.files + 1] = (file ~= root or not source.text) and file.path or nil
  end
  check_size(unit, result.reached)
  read_code(unit, result.marks)
  return unit
end

---@param source weft.glsl.Source
---@param context weft.glsl.Context
---@param options weft.glsl.Options
---@return weft.glsl.Unit
local function unit_of(source, context, options)
  local entries, key = {}, { options.stage or "compute", source.entry or "" }
  for _, owner in ipairs(options.functions or {}) do
    table.move(owner.entries, 1, #owner.entries, #entries + 1, entries)
    key[#key + 1] = ("%s %d %d %s:%s"):format(
      owner.text,
      owner.depth,
      #owner.entries,
      owner.origin.file,
      owner.origin.line
    )
  end
  local gathered = gather(source, entries, context)
  local root = gathered.files[1]
  local defines = defines_of(options.defines or {}, { file = root.path, line = root.line })
  key[#key + 1] = gathered.key .. "\n" .. defines
  local whole_key = table.concat(key, "\n")
  local unit = known[whole_key] or make_unit(source, gathered, options, defines)
  unit.tables = options.functions
  known[whole_key] = unit
  return unit
end

---A stage that calls none of the pass's tables is spared their entries, which may not suit it.
---@param source weft.glsl.Source
---@param context weft.glsl.Context
---@param options weft.glsl.Options
---@return weft.glsl.Unit
local function expand(source, context, options)
  local untabled = { stage = options.stage, defines = options.defines, compiler = options.compiler }
  local alone = unit_of(source, context, untabled)
  local unit = alone
  for _, owner in ipairs(options.functions or {}) do
    if unit == alone and lexer.mentions(alone.code, owner.name) then
      unit = unit_of(source, context, options)
      unit.alone = alone
    end
  end
  return unit
end

return expand
