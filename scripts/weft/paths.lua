-- Paths as scripts write them.
local caller = require "weft.caller"

local paths = {}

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

---A text file's lines, whatever ends them, without a byte order mark. None if it cannot be read.
---@param path? string
---@return string[]
function paths.lines(path)
  local file <close> = path and io.open(path, "rb")
  local text, lines = (file and file:read "a" or ""):gsub("^\239\187\191", ""):gsub("\r\n?", "\n"), {}
  for line in text:gsub("[^\n]$", "%0\n"):gmatch "([^\n]*)\n" do
    lines[#lines + 1] = line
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
