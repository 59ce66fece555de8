-- The user's own lines, in diagnostics and in `#line` directives.

---@class weft.glsl.Place
---@field file? string
---@field line? integer

local place = {}

---Raises a diagnostic.
---@param at weft.glsl.Place
---@param code string
---@param format string
---@param ... any
function place.fail(at, code, format, ...)
  error({ severity = "error", code = code, message = format:format(...), file = at.file, line = at.line })
end

---@param character string
---@return string
local function escape(character)
  return ("%%%02X"):format(character:byte())
end

---The directive after which the compiler counts from this line. It undoes the escapes in its messages.
---@param file string?
---@param line integer?
---@return string
function place.directive(file, line)
  if not file then
    return ("\n#line %d 0\n"):format(line or 1)
  end
  return ('\n#line %d "%s"\n'):format(line or 1, (file:gsub('[%c"%%:\\{}]', escape)))
end

return place
