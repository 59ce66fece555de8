-- A library's function that only a fragment shader could run must not stop a filter that never calls it.
local lexer = require "weft.shader.lexer"
local statements = require "weft.shader.statements"

local FRAGMENT_SIGNS = { "dFd", "fwidth", "discard", "gl_Frag" }

---@param text string
---@return boolean
local function has_fragment_sign(text)
  for _, sign in ipairs(FRAGMENT_SIGNS) do
    if text:find(sign, 1, true) then
      return true
    end
  end
  return false
end

---By name alone, so a call of one overload reaches them all.
---@param list weft.glsl.Statement[]
---@param roots string[] the functions that are called from outside
---@return table<string, true>
local function reached_names(list, roots)
  local functions, queue, reached = {}, {}, {}
  for _, statement in ipairs(list) do
    local name = statement.function_at and statement.names[1]
    if name then
      functions[name] = functions[name] or {}
    end
    table.insert(name and functions[name] or queue, statement)
  end
  ---@param name string
  local function reach(name)
    if functions[name] and not reached[name] then
      reached[name] = true
      table.move(functions[name], 1, #functions[name], #queue + 1, queue)
    end
  end
  for _, name in ipairs(roots) do
    reach(name)
  end
  for _, statement in ipairs(queue) do
    for at = statement.first, statement.last, 2 do
      reach(statement.tokens[at])
    end
  end
  return reached
end

---The functions that Weft's own text calls, or looks for.
---@param wrapper weft.glsl.Wrapper
---@return string[]
local function roots_of(wrapper)
  local roots = { wrapper.entry, lexer.alias(wrapper.entry) }
  for number, owner in ipairs(wrapper.unit.tables or {}) do
    table.insert(roots, owner.name)
    table.insert(roots, "weft_signature_" .. number)
  end
  return roots
end

---The text without the functions that nothing calls, if any of them needs a fragment shader. Lines stay put.
---@param wrapper weft.glsl.Wrapper
---@param text string
---@return string
local function drop_uncalled(wrapper, text)
  local list = has_fragment_sign(text) and statements.split(text) or {}
  local reached, is_needed = reached_names(list, roots_of(wrapper)), false
  for _, statement in ipairs(list) do
    local tokens = statement.tokens
    if statement.function_at and not reached[statement.names[1]] then
      is_needed = is_needed or has_fragment_sign(table.concat(tokens, "", statement.first, statement.last))
      for at = statement.first, statement.last, 2 do
        tokens[at] = ""
      end
    end
  end
  return is_needed and table.concat(list[1].tokens) or text
end

return drop_uncalled
