-- A diagnostic for people: its `file:line:` line, the source with the culprit marked, and its trigger.
local core = require "weft.core"
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"
local text = require "weft.base.text"

-- How far below the start of a call its faulty key is looked for.
local LONGEST_CALL = 30
-- How much of a line is shown.
local WIDEST = 160

local STYLES = { error = "1;31", warning = "1;33", place = "1", margin = "34" }

---@param stream file*
---@return fun(style: string, words: string): string
local function painter(stream)
  local coloured = core.is_terminal(stream)
    and (os.getenv "NO_COLOR" or "") == ""
    and os.getenv "TERM" ~= "dumb"
  return function(style, words)
    return coloured and ("\27[%sm%s\27[0m"):format(STYLES[style], words) or words
  end
end

---The words that a message quotes, but for its suggestion: the likeliest culprit first.
---@param message string
---@return string[]
local function culprits(message)
  local words = {}
  local complaint = message:gsub("did you mean.*", "")
  for _, word in complaint:gmatch "([\"'])(.-)%1" do
    words[#words + 1] = word:find "%S" and word:match "[^/]*$" or nil
  end
  local key = complaint:match '": ([%w_]+) '
  if complaint:find '^%a+ "' and words[1] then
    table.insert(words, table.remove(words, 1))
  end
  return key and { key, table.unpack(words) } or words
end

---@param lines string[]
---@param first integer
---@return integer last the line on which the brackets opened at `first` have closed
local function end_of_call(lines, first)
  local depth = 0
  for number = first, math.min(first + LONGEST_CALL, #lines) do
    depth = depth + select(2, lines[number]:gsub("[({]", "")) - select(2, lines[number]:gsub("[)}]", ""))
    if depth <= 0 then
      return number
    end
  end
  return math.min(first + LONGEST_CALL, #lines)
end

---@param lines string[]
---@param problem weft.Diagnostic
---@return integer line
---@return integer from
---@return integer to
local function locate(lines, problem)
  local first = problem.line --[[@as integer]]
  local last = problem.file:find "%.lua$" and problem.code ~= "shader" and end_of_call(lines, first) or first
  for _, word in ipairs(culprits(problem.message)) do
    local escaped = word:gsub("%p", "%%%0")
    for number = first, last do
      local from, to =
        lines[number]:find(word:find "^[%w_]+$" and "%f[%w_]" .. escaped .. "%f[^%w_]" or escaped)
      if from and to and to >= from then
        return number, from, to
      end
    end
  end
  local from = lines[first]:find "%S" or 1
  return first, from, from
end

local start_of = sources.cached(function()
  return { lines = {}, asked = 0 }
end)

---A check may have many diagnostics in one long file, so it is read twice as far as is needed, and kept.
---@param path string
---@param last integer
---@return string[] lines up to `last`, at least
local function lines_of(path, last)
  local start = start_of(path)
  if start.asked < last then
    start.asked = 2 * last
    start.lines = paths.lines(path, start.asked)
  end
  return start.lines
end

---@param problem weft.Diagnostic
---@param paint fun(style: string, words: string): string
---@return string
local function quote(problem, paint)
  local lines = lines_of(problem.file, (problem.line or 1) + LONGEST_CALL)
  if not lines[problem.line] or table.concat(lines, "", 1, math.min(#lines, 3)):find "\0" then
    return ""
  end
  local marked, from, to = locate(lines, problem)
  local skip = math.max(0, to - WIDEST)
  local quoted = ""
  for _, number in ipairs(marked == problem.line and { marked } or { problem.line, marked }) do
    local line = lines[number]:sub(skip + 1, skip + WIDEST):gsub("%c", " ")
    line = utf8.len(line) and line or line:gsub("[\128-\255]", "?")
    quoted = quoted .. paint("margin", ("%5d |"):format(number)) .. " " .. line .. "\n"
  end
  local before = lines[marked]:sub(skip + 1, from - 1)
  local caret = (" "):rep(utf8.len(before) or #before) .. paint(problem.severity, "^" .. ("~"):rep(to - from))
  return quoted .. paint("margin", "      |") .. " " .. caret .. "\n"
end

---@param stream file*
---@param problem weft.Diagnostic
return function(stream, problem)
  local paint = painter(stream)
  local place = problem.file and problem.file .. (problem.line and ":" .. problem.line or "") or "weft"
  local label = ("%s[%s]:"):format(problem.severity, problem.code)
  stream:write(paint("place", text.plain(place) .. ":"), " ", paint(problem.severity, label), " ")
  stream:write(text.plain(problem.message), "\n", problem.file and quote(problem, paint) or "")
  local flags = problem.state and " --thermal " .. problem.state or ""
  for name, value in pairs(problem.params or {}) do
    flags = ("%s --set %s=%s"):format(flags, name, value)
  end
  if flags ~= "" then
    stream:write(paint("margin", "      ="), " with", text.plain(flags), "\n")
  end
end
