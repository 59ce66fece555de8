-- What the entries' copies of an include declare alike is shared after all. So they have one random seed, and
-- one type for a uniform's struct, though a macro makes some function beside those differ.
local statements = require "weft.shader.statements"

---@class weft.glsl.Merging
---@field declared table<integer, table<string, string>> by entry and name, the texts of its declarations
---@field private_names table<string, true> those that entries cannot have in common

---@param statement weft.glsl.Statement
---@return boolean
local function is_candidate(statement)
  return statement.is_included == true and statements.scope_of(statement) > 0
end

---A name is private from the start unless only copies declare it, and all in the same words.
---@param self weft.glsl.Merging
---@param list weft.glsl.Statement[]
local function survey(self, list)
  for _, statement in ipairs(list) do
    local scope = statements.scope_of(statement)
    local text = is_candidate(statement) and tostring(statement.file) .. statements.bare_text(statement) or ""
    self.declared[scope] = self.declared[scope] or {}
    for _, name in ipairs(statement.names) do
      self.declared[scope][name] = (self.declared[scope][name] or "") .. text
      self.private_names[name] = self.private_names[name] or not is_candidate(statement) or nil
    end
  end
  local first = {}
  for _, texts in pairs(self.declared) do
    for name, text in pairs(texts) do
      first[name] = first[name] or text
      self.private_names[name] = self.private_names[name] or text ~= first[name] or nil
    end
  end
end

---@param self weft.glsl.Merging
---@param statement weft.glsl.Statement
---@param reserved table<string, true>
---@return boolean
local function rests_on_entry(self, statement, reserved)
  local tokens, declared = statement.tokens, self.declared[statement.entry]
  for at = statement.first, statement.last, 2 do
    local word = tokens[at]
    local is_member = tokens[at - 2] == "." or statement.members[at]
    if not is_member and (reserved[word] or declared[word] and self.private_names[word]) then
      return true
    end
  end
  return false
end

---@param self weft.glsl.Merging
---@param list weft.glsl.Statement[]
---@param reserved table<string, true>
---@return table<weft.glsl.Statement, true> the candidates that stay with their entries
local function spread(self, list, reserved)
  local staying = {}
  repeat
    local has_grown = false
    for _, statement in ipairs(list) do
      if is_candidate(statement) and not staying[statement] and rests_on_entry(self, statement, reserved) then
        staying[statement] = true
        has_grown = true
        for _, name in ipairs(statement.names) do
          self.private_names[name] = true
        end
      end
    end
  until not has_grown
  return staying
end

---Keeps the first of each such declaration, as a shared one.
---@param list weft.glsl.Statement[]
---@param reserved table<string, true> words that mean something else in each entry
---@return weft.glsl.Statement[]
local function merge(list, reserved)
  local self = { declared = {}, private_names = {} }
  survey(self, list)
  local staying = spread(self, list, reserved)
  local kept, keepers = {}, {}
  for _, statement in ipairs(list) do
    local name = statement.names[1]
    if not name or not is_candidate(statement) or staying[statement] then
      table.insert(kept, statement)
    elseif (keepers[name] or statement.entry) == statement.entry then
      keepers[name] = statement.entry
      statement.entry = 0
      table.insert(kept, statement)
    end
  end
  return kept
end

return merge
