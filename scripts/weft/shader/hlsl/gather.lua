-- Reads all that HLSL or Slang may include or import. A file that is not there is left for the compiler to
-- miss, since only that knows whether it is wanted, or is one of its own.

local files = require "weft.shader.files"
local lexer = require "weft.shader.lexer"
local lfs = require "lfs"
local paths = require "weft.base.paths"
local place = require "weft.shader.place"
local tokens = require "weft.shader.hlsl.tokens"

---The tokens that name another file.
---@class weft.hlsl.Mention
---@field first integer
---@field last integer
---@field names string[] what the file may be called
---@field is_import? boolean

---@class weft.hlsl.Gathered
---@field files weft.glsl.File[] the shader first
---@field targets table<weft.hlsl.Mention, integer>[] for each file, the number of what each mention has found
---@field key string equal only for equal files

local MAX_FILES, MAX_BYTES = 4096, 64 << 20

local IMPORTS = lexer.set_of "import __import __include"

---Slang's `import a.b_c;` is of "a/b_c.slang" or "a/b-c.slang".
---@param list weft.glsl.Tokens
---@param at integer just after the keyword
---@return weft.hlsl.Mention?
local function import_at(list, at)
  local last = at
  while lexer.is_name(list[last]) and list[last + 2] == "." do
    last = last + 4
  end
  local quoted = list[last + 2] == ";" and list[at]:match '^"(.+)"$'
  if not quoted and not (lexer.is_name(list[last]) and list[last + 2] == ";") then
    return nil
  end
  local name = quoted or tokens.join(list, at, last):gsub(" ", ""):gsub("%.", "/")
  name = name:lower():find "%.slang$" and name or name .. ".slang"
  return { first = at, last = last, names = { name, (name:gsub("_", "-")) }, is_import = true }
end

---@type table<weft.glsl.File, weft.hlsl.Mention[]>
local mentions_of = setmetatable({}, {
  __mode = "k",
  __index = function(known, file)
    local list, mentions = tokens.of(file), {}
    for at = 2, #list, 2 do
      local name = list[at]:match '^#%s*include%s*["<](.+)[">]%s*$'
      mentions[#mentions + 1] = name and { first = at, last = at, names = { name } }
        or IMPORTS[list[at]] and import_at(list, at + 2)
        or nil
    end
    known[file] = mentions
    return mentions
  end,
})

---@param folder string empty, or with its last slash
---@param name string
---@return string? name of its entry that differs from that in letter case at most
local function entry_like(folder, name)
  local opened, next_entry, listing = pcall(lfs.dir, folder == "" and "." or folder)
  local found
  for entry in opened and next_entry or next, opened and listing or {} do
    if entry == name or entry:lower() == name:lower() and found ~= name and entry < (found or "\255") then
      found = entry
    end
  end
  return found
end

---The path that Windows would find.
---@param folder string empty, or with its last slash
---@param name string
---@return string?
local function in_any_case(folder, name)
  local path = name:find "^/" and "/" or folder
  for part in name:gmatch "[^/]+" do
    local entry = entry_like(path, part)
    if not entry then
      return nil
    end
    path = path .. entry .. "/"
  end
  return path:sub(1, -2)
end

---@param mention weft.hlsl.Mention
---@param folders string[]
---@param cache table
---@return weft.glsl.File?
local function find(mention, folders, cache)
  for _, folder in ipairs(folders) do
    for _, written in ipairs(mention.names) do
      local name = written:gsub("\\+", "/")
      local file = files.open(paths.beside(name, folder), cache)
      local other = not file and in_any_case(folder, name)
      if other then
        file = files.open(other, cache)
      end
      if file then
        return file
      end
    end
  end
end

---It looks beside the file that asks, beside the shader, and then in the context's folders.
---@param source weft.glsl.Source
---@param context weft.glsl.Context
---@param has_imports boolean
---@return weft.hlsl.Gathered
local function gather(source, context, has_imports)
  local cache = context.includes or {}
  local root = files.of_source(source, cache)
  local folders = { "", paths.folder(root.path) }
  for index, folder in ipairs(context.search or {}) do
    folders[index + 2] = folder .. "/"
  end
  local list, numbers, targets, key, bytes = { root }, { [root] = 1 }, {}, {}, root.bytes
  for number, file in ipairs(list) do
    folders[1], targets[number] = paths.folder(file.path), {}
    key[#key + 1] = "file " .. file.serial
    for _, mention in ipairs(mentions_of[file]) do
      local found = (has_imports or not mention.is_import) and find(mention, folders, cache)
      if found and not numbers[found] then
        list[#list + 1] = found
        numbers[found] = #list
        bytes = bytes + found.bytes
      end
      if #list > MAX_FILES or bytes > MAX_BYTES then
        local message = "this shader names over %d files, or over %d MiB of them"
        place.fail({ file = root.path, line = root.line }, "limit", message, MAX_FILES, MAX_BYTES >> 20)
      end
      targets[number][mention] = numbers[found]
      key[#key + 1] = numbers[found] or "none"
    end
  end
  return { files = list, targets = targets, key = table.concat(key, " ") }
end

return gather
