-- Finds the user's own line on the call stack.
local core = require "weft.core"

local caller = {}

---Makes a function public: it puts it behind a C function, so that even a tail call leaves the user's line on
---the stack.
caller.anchor = core.anchor

---@class weft.Origin
---@field file? string absent when no script is at fault, as under the command line
---@field line? integer

local getinfo = debug.getinfo
local LIBRARY = getinfo(1, "S").source:match "^(.*/)base/"
local COMMANDS = LIBRARY .. "cli/"
local DEEPEST = 200

---Whose code a chunk is, by its `source`.
---@type table<string, "c"|"command"|"library"|"user">
local owners = setmetatable({ ["=[C]"] = "c" }, {
  __index = function(known, source)
    local command = source:sub(1, #COMMANDS) == COMMANDS
    local library = source:sub(1, #LIBRARY) == LIBRARY
    library = library or source:find "/luassert/[%a/]+%.lua$"
    known[source] = command and "command" or library and "library" or "user"
    return known[source]
  end,
})

---@type table<string, weft.Origin[]>
local translated = {}

---Says where each line of a generated chunk came from.
---@param source string the chunk's name
---@param origins weft.Origin[]
function caller.translate(source, origins)
  translated[source] = origins
end

---@param frame debuginfo
---@return weft.Origin
local function place(frame)
  local source = frame.source
  if translated[source] then
    return translated[source][frame.currentline] or translated[source][1]
  end
  return { file = source:match "^@(.*)" or frame.short_src, line = frame.currentline }
end

---The innermost line outside Weft's library. What called a command is not the user's.
---@param level? integer where to start, counted as the caller would for `debug.getinfo`
---@return weft.Origin
function caller.user(level)
  for depth = (level or 1) + 1, DEEPEST do
    local frame = getinfo(depth, "Sl")
    local owner = frame and owners[frame.source]
    if owner == "user" then
      return place(frame)
    elseif not frame or owner == "command" then
      break
    end
  end
  return {}
end

---Whether the function at this level is the user's; or if it is a C function, the one that called it.
---@param level integer counted as the caller would for `debug.getinfo`
---@return boolean
function caller.is_user(level)
  for depth = level + 1, level + 2 do
    local frame = getinfo(depth, "S")
    if frame and owners[frame.source] ~= "c" then
      return owners[frame.source] == "user"
    end
  end
  return false
end

---Whether the user's code has called pcall or xpcall, since the innermost call of `outer` began.
---@param outer function
---@return boolean
function caller.user_protects(outer)
  for depth = 2, DEEPEST do
    local frame = getinfo(depth, "f")
    if not frame or frame.func == outer then
      break
    elseif (frame.func == pcall or frame.func == xpcall) and caller.is_user(depth + 1) then
      return true
    end
  end
  return false
end

---The line that made the current call into the library, even if it is the library's own, as an effect's is.
---Public functions run behind a C function, so it is the first Lua frame beyond one.
---@return weft.Origin
function caller.direct()
  local beyond = false
  for depth = 3, DEEPEST do
    local frame = getinfo(depth, "Slf")
    if not frame then
      break
    elseif owners[frame.source] == "c" then
      beyond = beyond or frame.func ~= pcall and frame.func ~= xpcall
    elseif beyond then
      return place(frame)
    end
  end
  return {}
end

---Takes the "file:line:" that Lua puts before an error message off it, if that is a line of the user's.
---Only a message handler can do so: Lua shortens long paths, and the stack has them whole.
---@param message string
---@return string message
---@return weft.Origin
function caller.blamed(message)
  for depth = 2, DEEPEST do
    local frame = getinfo(depth, "Sl")
    if not frame then
      break
    end
    local prefix = ("%s:%d: "):format(frame.short_src, frame.currentline)
    if owners[frame.source] == "user" and message:sub(1, #prefix) == prefix then
      return message:sub(#prefix + 1), place(frame)
    end
  end
  return message, caller.user()
end

return caller
