-- Paths as scripts write them.
local caller = require "weft.base.caller"
local diagnostic = require "weft.base.diagnostic"

local paths = {}

local MOST_QUOTED = 16 << 20

---The folder of a file with its last slash, or "" for the working folder.
---@param file? string
---@return string
function paths.folder(file)
  return file and file:match "^.*/" or ""
end

---The folder of the Lua file that calls this.
---@return string
function paths.module_folder()
  return paths.folder(debug.getinfo(2, "S").source:sub(2))
end

---`path` as seen from the file `holder`.
---@param path string
---@param holder? string
---@return string
function paths.beside(path, holder)
  return path:sub(1, 1) == "/" and path or paths.folder(holder) .. path
end

paths.FIELD = "{([^{}]*)}"

---A path of a batch's job, with each {name} replaced. That comes last, after a frame's number has been put
---in, so that a `#` or `%` in a field is only a character.
---@param path string
---@param fields? table<string, string> nil outside a batch
---@return string
function paths.filled(path, fields)
  return fields and path:gsub(paths.FIELD, fields) or path
end

---A path as one word of a shell command.
---@param path string
---@return string
function paths.quoted(path)
  return "'" .. path:gsub("'", [['\'']]) .. "'"
end

---Whether a file can be read; if not, why.
---@param path string
---@return boolean
---@return string? reason
function paths.readable(path)
  local file <close>, problem = io.open(path, "rb")
  if file then
    problem = select(2, file:read(0))
  end
  return problem == nil, problem and problem:match "[^: ][^:]*$"
end

---The first few bytes of a file, by which its kind is told. None if it cannot be read.
---@param path string
---@return string
function paths.start(path)
  local file <close> = io.open(path, "rb")
  return file and file:read(256) or ""
end

---What to tell the user, if Git LFS has left a pointer in the place of this file.
---@param path string
---@param start string of the file
---@return string?
function paths.unfetched(path, start)
  local message = '"%s" is a Git LFS pointer; fetch the file itself with `git lfs pull`'
  return start:find "^version https://git%-lfs%." and message:format(path) or nil
end

local UTF16_UNITS = { ["\255\254"] = "<I2", ["\254\255"] = ">I2" }

---UTF-16 with its byte order mark, as Windows' editors may save a file, as UTF-8. Other text stays as it is.
---@param text string
---@return string
function paths.from_utf16(text)
  local unit = UTF16_UNITS[text:sub(1, 2)]
  return unit and text:gsub("..", function(bytes)
    return utf8.char((unit:unpack(bytes)))
  end) or text
end

---Text with plain line ends and no byte order mark.
---@param text string
---@return string
function paths.plain_text(text)
  text = text:find "^\239\187\191" and text:sub(4) or text
  return text:find("\r", 1, true) and text:gsub("\r\n?", "\n") or text
end

---A whole text file, as plain text. Raises if it cannot be read or has over `most` MiB.
---@param path string
---@param most integer
---@return string
function paths.read_text(path, most)
  local readable, reason = paths.readable(path)
  if not readable then
    diagnostic.raise("missing-file", 'cannot read "%s": %s', path, reason)
  end
  local file <close> = assert(io.open(path, "rb"))
  local bytes = file:seek "end" or 0
  if bytes > most << 20 then
    diagnostic.raise("limit", '"%s" is over the limit of %d MiB', path, most)
  end
  file:seek "set"
  local text = file:read(bytes) or ""
  local unfetched = paths.unfetched(path, text)
  if unfetched then
    diagnostic.raise("bad-file", "%s", unfetched)
  end
  return paths.plain_text(text)
end

---A text file's lines, whatever ends them, without a byte order mark. None if it cannot be read.
---They are for quoting, so those far into a huge file are left out.
---@param path? string
---@param last? integer the last that is wanted
---@return string[]
function paths.lines(path, last)
  local file <close> = path and io.open(path, "rb")
  local text = paths.plain_text(paths.from_utf16(file and file:read(MOST_QUOTED) or ""))
  local lines = {}
  for line in (text:find("^[^\n]", -1) and text .. "\n" or text):gmatch "([^\n]*)\n" do
    lines[#lines + 1] = line
    if #lines == last then
      break
    end
  end
  return lines
end

---A path that a driving script wants read: beside that script if it is there, else in the working folder.
---@param path string
---@param exists fun(path: string): any
---@return string
function paths.find(path, exists)
  local near = paths.beside(path, caller.user().file)
  return near ~= path and exists(near) and near or path
end

return paths
