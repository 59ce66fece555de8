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

---@param at weft.glsl.Place
---@param code string
---@param format string
---@param ... any
---@return weft.core.Problem
function place.warning(at, code, format, ...)
  return { severity = "warning", code = code, message = format:format(...), file = at.file, line = at.line }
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
  return ('\n#line %d "%s"\n'):format(line or 1, (file:gsub('[%c"%%:\\{}(]', escape)))
end

---A function from positions in `text`, which must not decrease, to lines.
---@param text string
---@param line integer of the first
---@return fun(position: integer): integer
function place.line_counter(text, line)
  local newline = text:find("\n", 1, true)
  return function(position)
    while newline and newline < position do
      line = line + 1
      newline = text:find("\n", newline + 1, true)
    end
    return line
  end
end

---The place that a line of `place.directive` names.
---@param line string
---@return weft.glsl.Place?
function place.of_directive(line)
  local number, file = line:match '^#line (%d+) "?([^"]*)'
  if not number then
    return nil
  end
  file = file:gsub("%%(%x%x)", function(digits)
    return string.char(tonumber(digits, 16))
  end)
  return { file = line:find '"' and file or nil, line = tonumber(number) }
end

return place
