-- The includes that a table's entries cannot share because their macros would get in another entry's way.
local directives = require "weft.shader.directives"

---@class weft.glsl.Rivalry
---@field inclusions weft.glsl.Inclusions
---@field testers table<string, table<integer, true>> by word, the files that have it in a condition
---@field found table<integer, true>

---@param gathered weft.glsl.Gathered
---@return table<string, table<integer, true>>
local function testers_of(gathered)
  local testers = {}
  for number, file in ipairs(gathered.files) do
    for _, directive in ipairs(file.directives) do
      for word in directives.condition_of(directive):gmatch "[%a_][%w_]*" do
        testers[word] = testers[word] or {}
        testers[word][number] = true
      end
    end
  end
  return testers
end

---Whether two files give a macro the same value. One with no value is an option, or guards its own file.
---@param one weft.glsl.Directive[]
---@param other? weft.glsl.Directive[]
---@return boolean
local function agree(one, other)
  if not other or #one ~= #other or one[1].name == "define" and one[1].rest:find "^%s*[%w_]+%s*$" then
    return false
  end
  for index, directive in ipairs(one) do
    if directives.plain_text(directive) ~= directives.plain_text(other[index]) then
      return false
    end
  end
  return true
end

---Whether some entry includes the one file and not the other.
---@param self weft.glsl.Rivalry
---@param number integer
---@param without integer
---@return boolean
local function comes_without(self, number, without)
  for root = 2, #self.inclusions do
    if self.inclusions[root][number] and not self.inclusions[root][without] then
      return true
    end
  end
  return false
end

---@param self weft.glsl.Rivalry
---@param number integer
---@return boolean
local function is_entry(self, number)
  return number > 1 and number <= #self.inclusions
end

---An include's macro must not answer the #if of a file that an entry has without it. Nor may it be defined
---again otherwise, which the preprocessor would refuse.
---@param self weft.glsl.Rivalry
---@param number integer of an include that defines the macro
---@param by_file table<integer, weft.glsl.Directive[]>
---@param testers table<integer, true>
---@return boolean
local function is_in_the_way(self, number, by_file, testers)
  for tester in pairs(testers) do
    if not agree(by_file[number], by_file[tester]) and comes_without(self, tester, number) then
      return true
    end
  end
  for other, list in pairs(testers[number] and {} or by_file) do
    if
      other ~= number
      and not is_entry(self, other)
      and not testers[other]
      and not agree(by_file[number], list)
    then
      return true
    end
  end
  return false
end

---@param gathered weft.glsl.Gathered
---@param macros weft.glsl.Macros
---@param inclusions weft.glsl.Inclusions
---@return table<integer, true> by the files' numbers
local function rivals(gathered, macros, inclusions)
  local self = { inclusions = inclusions, testers = testers_of(gathered), found = {} }
  for name, by_file in pairs(macros.definitions) do
    for number in pairs(by_file) do
      if not inclusions[1][number] and not is_entry(self, number) and not self.found[number] then
        self.found[number] = is_in_the_way(self, number, by_file, self.testers[name] or {}) or nil
      end
    end
  end
  return self.found
end

return rivals
