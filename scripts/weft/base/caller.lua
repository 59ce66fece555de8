-- Finds the user's own line on the call stack.
local core = require "weft.core"

local caller = {}

---Makes a function public: it puts it behind a C function, so that even a tail call leaves the user's line on
---the stack.
caller.anchor = core.anchor

---@class weft.Origin
---@field file? string absent when no script is at fault, as under the command line
---@field line? integer

local getinfo, callers = debug.getinfo, core.callers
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

---By source and line. Each line has one origin, which nothing may change.
---@type table<string, table<integer, weft.Origin>>
local places = {}

---@type weft.Origin
local NOWHERE = {}

---@param source? string
---@param line integer
---@return weft.Origin
local function place(source, line)
  if not source then
    return NOWHERE
  elseif translated[source] then
    return translated[source][line] or translated[source][1]
  end
  local lines = places[source] or {}
  if not lines[line] then
    places[source] = lines
    -- For a chunk that is no file, an empty one of the same name says what Lua calls it.
    local file = source:match "^@(.*)" or getinfo(load("", source) --[[@as function]], "S").short_src
    lines[line] = { file = file, line = line }
  end
  return lines[line]
end

---What `caller.user` and `caller.direct` are to say instead.
---@type weft.Origin?, weft.Origin?
local pretended_user, pretended_direct

local PRETENCE = setmetatable({}, {
  __close = function()
    pretended_user, pretended_direct = nil, nil
  end,
})

---For a call into the library that is carried out after its place has left the stack.
---@param user weft.Origin
---@param direct weft.Origin
---@return table pretence to be closed
function caller.pretend(user, direct)
  pretended_user, pretended_direct = user, direct
  return PRETENCE
end

---The innermost line outside Weft's library. What called a command is not the user's.
---@return weft.Origin
function caller.user()
  local _, _, source, line = callers(owners, 2)
  return pretended_user or place(source, line)
end

---Where a function begins; nothing if it is not the user's.
---@param fn function
---@return weft.Origin?
function caller.of_function(fn)
  local info = getinfo(fn, "S")
  return owners[info.source] == "user" and place(info.source, info.linedefined) or nil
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
  for depth = 3, pretended_direct and 0 or DEEPEST do
    local frame = getinfo(depth, "Sf")
    if not frame then
      break
    elseif frame.what == "C" and frame.func ~= pcall and frame.func ~= xpcall then
      return place(callers(owners, depth + 1))
    end
  end
  return pretended_direct or NOWHERE
end

---What `caller.user` and `caller.direct` say, to the function that is right behind an anchor.
---@return weft.Origin user
---@return weft.Origin direct
function caller.of_public()
  local source, line, user_source, user_line = callers(owners, 4)
  local direct = place(source, line)
  return source == user_source and line == user_line and direct or place(user_source, user_line), direct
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
      return message:sub(#prefix + 1), place(frame.source, frame.currentline)
    end
  end
  return message, caller.user()
end

return caller
