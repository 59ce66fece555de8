-- Figures and tables for people to read.

local text = {}

local UNITS = { "KiB", "MiB", "GiB", "TiB" }

---@param count integer
---@return string
function text.bytes(count)
  for power = #UNITS, 1, -1 do
    if count >= 1024 ^ power then
      return ("%.1f %s"):format(count / 1024 ^ power, UNITS[power])
    end
  end
  return ("%d B"):format(count)
end

---@param count integer
---@param noun string
---@param plural? string
---@return string
function text.count(count, noun, plural)
  return ("%d %s"):format(count, count == 1 and noun or plural or noun .. "s")
end

---@param seconds number
---@return string
function text.duration(seconds)
  local whole = math.floor(seconds)
  if whole >= 3600 then
    return ("%d h %02d min"):format(whole // 3600, whole // 60 % 60)
  end
  return whole >= 60 and ("%d min %02d s"):format(whole // 60, whole % 60) or ("%.1f s"):format(seconds)
end

---A name with its control characters spelled out, so that it can neither break a line nor drive a terminal.
---So are the high bytes of one that is not UTF-8.
---@param name string
---@return string
function text.plain(name)
  return (
    name:gsub(utf8.len(name) and "%c" or "[%c\128-\255]", function(character)
      return ("\\%03d"):format(character:byte())
    end)
  )
end

---@param cell string
---@return integer
local function width_of(cell)
  return utf8.len(cell) or #cell
end

---Lays rows out in columns. A row that is a string stands on its own line, outside them.
---@param alignment string an "l" or "r" for each column
---@param rows (string[]|string)[]
---@return string
function text.columns(alignment, rows)
  local widths = {}
  local lines = {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(type(row) == "table" and row or {}) do
      widths[column] = math.max(widths[column] or 0, width_of(text.plain(cell)))
    end
  end
  for index, row in ipairs(rows) do
    local cells = {}
    for column, given in ipairs(type(row) == "table" and row or {}) do
      local cell = text.plain(given)
      local gap = (" "):rep(widths[column] - width_of(cell))
      cells[column] = alignment:sub(column, column) == "r" and gap .. cell or cell .. gap
    end
    lines[index] = type(row) == "string" and text.plain(row) or table.concat(cells, "  "):match "^.*%S" or ""
  end
  return table.concat(lines, "\n") .. "\n"
end

return text
