-- Buffers that have a `struct`.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local pack = require "weft.media.structs.pack"
local params = require "weft.base.params"
local parse = require "weft.media.structs.parse"
local unpack = require "weft.media.structs.unpack"

local typed = {}

-- A buffer's length is a multiple of this, so one of small structs may end in padding.
local WORD = 4

---By text, for as long as any build holds them.
---@type table<string, weft.Layout>
local layouts = setmetatable({}, { __mode = "v" })

---@param text string
---@param owner string
---@return weft.Layout
local function layout_of(text, owner)
  local layout = layouts[text] or parse(text, owner)
  layouts[text] = layout
  return layout
end

---A table of members by itself is a list of one.
---@param data table
---@param owner string
---@return table[]
local function elements_of(data, owner)
  if expect.is_list(data) then
    return data
  elseif type(next(data)) ~= "string" or data[1] ~= nil then
    diagnostic.raise("bad-value", "%s: data must be a list with no gaps and no named keys", owner)
  end
  return { data }
end

---The same options with their data as bytes, which the next build can be compared with, at no cost in memory.
---Options with a mistake are left as they are, for their declaration to report it.
---@param options any of g:buffer, not yet checked
---@return any
function typed.condense(options)
  local is_typed = type(options) == "table" and not getmetatable(options) and type(options.struct) == "string"
  if not is_typed or type(options.data) ~= "table" then
    return options
  end
  local ok, bytes = pcall(function()
    return pack(layout_of(options.struct, ""), elements_of(options.data, ""), "")
  end)
  return ok and params.merge(options, { data = bytes }) or options
end

---@param desc weft.ResourceDesc
---@param owner string
---@return integer how many elements its data has
local function settle_data(desc, owner)
  if type(desc.data) == "table" then
    desc.data = pack(desc.layout, elements_of(desc.data, owner), owner)
  end
  local bytes = #(desc.data or "")
  if bytes % desc.stride ~= 0 then
    local message = "%s has %d bytes of data, which is no whole number of its structs of %d"
    diagnostic.raise("bad-value", message, owner, bytes, desc.stride)
  end
  desc.data = bytes % WORD == 0 and desc.data or desc.data and desc.data .. ("\0"):rep(-bytes % WORD)
  return bytes // desc.stride
end

---Gives checked options their bytes and their layout, if they have a struct.
---@param desc weft.ResourceDesc
---@param owner string
function typed.complete(desc, owner)
  if not desc.struct then
    if desc.count or type(desc.data) == "table" then
      local message = '%s has %s, so it needs a struct, such as struct = "vec3 position; float mass;"'
      diagnostic.raise("bad-value", message, owner, desc.count and "a count" or "a table for its data")
    end
    return
  elseif desc.bytes then
    diagnostic.raise("bad-value", "%s has a struct, so it takes a count of those, and no bytes", owner)
  end
  desc.layout = layout_of(desc.struct, owner)
  desc.stride = desc.layout.bytes
  local given = settle_data(desc, owner)
  desc.count = desc.count or given > 0 and given or nil
  expect.present(desc, owner, "count")
  if given > desc.count then
    diagnostic.raise("bad-value", "%s has %d elements of data, but a count of %d", owner, given, desc.count)
  end
  local bytes = desc.count * desc.stride
  desc.bytes = bytes + -bytes % WORD
end

---@param desc weft.ResourceDesc of a buffer with a struct
---@param data string|table as its `data` may be
---@param owner string
---@return string bytes
function typed.pack(desc, data, owner)
  local filled = { layout = desc.layout, stride = desc.stride, data = data }
  local given = settle_data(filled, owner)
  if given > desc.count then
    diagnostic.raise("bad-value", "%s has %d elements of data, but a count of %d", owner, given, desc.count)
  end
  return filled.data --[[@as string]]
end

---@param desc weft.ResourceDesc
---@param bytes any the buffer's contents, or any whole number of its elements
---@param owner string
---@return table[]
function typed.unpack(desc, bytes, owner)
  if not desc.layout then
    diagnostic.raise("bad-value", "%s has no struct to unpack by; give it one, or use string.unpack", owner)
  elseif #expect.string(bytes, "what it unpacks", owner) ~= desc.bytes and #bytes % desc.stride ~= 0 then
    local message = "%s cannot unpack %d bytes, which is no whole number of its structs of %d"
    diagnostic.raise("bad-value", message, owner, #bytes, desc.stride)
  end
  return unpack(desc.layout, bytes, #bytes == desc.bytes and desc.count or #bytes // desc.stride)
end

return typed
