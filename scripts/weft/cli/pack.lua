-- `weft pack`: files of named, compressed entries.

local core = require "weft.core"
local diagnostic = require "weft.base.diagnostic"
local failure = require "weft.cli.shared.failure"
local flags = require "weft.cli.shared.flags"
local json = require "weft.cli.shared.json"
local lfs = require "lfs"
local list_of = require("weft.base.json").list
local paths = require "weft.base.paths"
local suggest = require "weft.base.suggest"
local text = require "weft.base.text"

local pack = {}

local check = diagnostic.check
local BLOCK_BYTES = 4 << 20
local MAGIC = "WEFTPACK"

---@param parser table
function pack.configure(parser)
  parser:command_target "action"
  local commands = {}
  for index, about in ipairs {
    { "create", "Pack files and folders." },
    { "list", "List the entries." },
    { "verify", "Read every chunk." },
    { "extract", "Write entries as files." },
    { "texture", "Pack a streamed texture." },
  } do
    commands[index] = parser:command(about[1], about[2])
    rawset(commands[index], "error", rawget(parser, "error"))
    commands[index]:argument("pack"):argname "PACK"
  end
  local create, list, _, extract, texture = table.unpack(commands)
  create:argument("paths", "Each is named as it is given, less any leading / or ../"):argname("PATH"):args "+"
  create
    :option("--chunk", "The chunks' size; default 64.")
    :argname("KIB")
    :convert(flags.converter("--chunk", "KiB, from 1 to 16384", function(given)
      local size = flags.whole(given)
      return size and size >= 1 and size <= 16384 and size << 10
    end))
  for _, command in ipairs { create, texture } do
    command:option("--codec", "Default lz4."):choices { "lz4", "zstd", "zlib", "lzma", "none" }
  end
  list:flag("--json", "Print them as JSON.")
  extract:argument("entries", "Default all."):argname("ENTRY"):args "*"
  flags.configure_file(extract, "--out -o", "The folder; default this one."):argname "FOLDER"
  require("weft.cli.pack_texture").configure(texture)
end

---@param path string
---@return string
local function entry_name(path)
  local parts = {}
  for part in path:gmatch "[^/]+" do
    parts = part == ".." and {} or parts
    parts[#parts + 1] = part ~= "." and part ~= ".." and part or nil
  end
  return table.concat(parts, "/")
end

---Symbolic links within folders are followed to files, but not to folders, which could loop.
---@param writer weft.core.PackWriter
---@param path string
---@param own? table the attributes of the pack that is being replaced
local function add(writer, path, own)
  local about = lfs.attributes(path)
  if about and about.mode == "directory" then
    local names = {}
    for name in diagnostic.call(lfs.dir, path) do
      local inner = path .. "/" .. name
      local linked = lfs.symlinkattributes(inner, "mode") == "link"
        and lfs.attributes(inner, "mode") == "directory"
      names[inner] = name ~= "." and name ~= ".." and not linked or nil
    end
    for _, inner in ipairs(suggest.keys(names)) do
      add(writer, inner, own)
    end
  elseif not (about and own and about.ino == own.ino and about.dev == own.dev) then
    local _ <close> = check(core.source(path))
    local file <close> = assert(io.open(path, "rb"))
    repeat
      local block, problem = file:read(BLOCK_BYTES)
      if problem then
        failure.raise("io", 'cannot read "%s": %s', path, problem)
      end
      check(writer:add(entry_name(path), block or "", block))
    until not block
  end
end

---@param path string
---@return string
local function summary(path)
  local opened <close> = check(core.pack(path))
  local bytes = 0
  local entries = opened:entries()
  for _, entry in ipairs(entries) do
    bytes = bytes + entry.bytes
  end
  return ("%s, %s in %s"):format(
    text.count(#entries, "entry", "entries"),
    text.bytes(bytes),
    text.bytes(lfs.attributes(path, "size"))
  )
end

---A forgotten or a misplaced argument must not cost the user a file.
---@param path string
local function check_target(path)
  local file <close> = lfs.attributes(path, "mode") == "file" and io.open(path, "rb")
  if file and (file:read(#MAGIC) or MAGIC) ~= MAGIC then
    failure.usage(
      '"%s" is not a pack, so it is not replaced; name the pack first, and then what goes into it',
      path
    )
  end
end

local actions = {}

---@param args table
function actions.create(args)
  check_target(args.pack)
  local writer <close> = check(core.pack_writer(args.pack, args))
  for _, path in ipairs(args.paths) do
    add(writer, path, lfs.attributes(args.pack))
  end
  check(writer:finish())
  print(("Wrote %s: %s"):format(args.pack, summary(args.pack)))
end

---@param args table
function actions.texture(args)
  check_target(args.pack)
  require("weft.cli.pack_texture").write(args)
  print(("Wrote %s: %s"):format(args.pack, summary(args.pack)))
end

---@param args table
function actions.list(args)
  local opened <close> = check(core.pack(args.pack))
  local rows = { { "bytes", "stored", "name" } }
  local entries = list_of(opened:entries())
  for index, entry in ipairs(entries) do
    rows[index + 1] = { tostring(entry.bytes), tostring(entry.stored_bytes), text.plain(entry.name) }
  end
  io.stdout:write(args.json and json.encode { entries = entries } or text.columns("rrl", rows))
end

---@param args table
function actions.verify(args)
  local opened <close> = check(core.pack(args.pack))
  for _, entry in ipairs(opened:entries()) do
    check(opened:extract(entry.name))
  end
  print(("%s is whole: %s"):format(args.pack, summary(args.pack)))
end

---A symbolic link in the target could lead out of it, so none is written through.
---@param folder string
---@param name string
---@return string
local function target_of(folder, name)
  for part in name:gmatch "[^/]+" do
    folder = folder .. "/" .. part
    if lfs.symlinkattributes(folder, "mode") == "link" then
      failure.raise("io", 'cannot write "%s": it is a link; extract into an empty folder', folder)
    end
  end
  return folder
end

---@param args table
function actions.extract(args)
  local opened <close> = check(core.pack(args.pack))
  local names = args.entries
  for index, entry in ipairs(names[1] and {} or opened:entries()) do
    names[index] = entry.name
  end
  for _, name in ipairs(names) do
    check(opened:extract(name, target_of(args.out or ".", name)))
  end
  print(("Wrote %s in %s"):format(text.count(#names, "file"), paths.quoted(args.out or ".")))
end

---@param args table
function pack.main(args)
  actions[args.action](args)
end

return pack
