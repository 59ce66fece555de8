-- Which includes a table's entries cannot share, because they configure them with different macros.
local directives = require "weft.shader.directives"

---@param entry weft.glsl.File
---@return table<string, string>? by macro, the directives about it before the last include; nil with none
local function settings_of(entry)
  local settings, waiting = nil, {}
  for _, directive in ipairs(entry.directives) do
    if directive.name == "include" then
      settings = settings or {}
      for _, setting in ipairs(waiting) do
        local name = directives.macro_of(setting) --[[@as string]]
        settings[name] = (settings[name] or "") .. setting.text
      end
      waiting = {}
    elseif directives.macro_of(directive) then
      table.insert(waiting, directive)
    end
  end
  return settings
end

---@param gathered weft.glsl.Gathered
---@return table<string, true> the macros that not all entries set alike for their includes
local function differing_macros(gathered)
  local first, differing = nil, {}
  for number = 2, 1 + gathered.entry_count do
    local settings = settings_of(gathered.files[number])
    if settings then
      first = first or settings
      for _, side in ipairs { settings, first } do
        for name in pairs(side) do
          differing[name] = differing[name] or settings[name] ~= first[name] or nil
        end
      end
    end
  end
  return differing
end

---@param file weft.glsl.File
---@return table<string, true>
local function words_of(file)
  local texts, words = { file.ending }, {}
  for _, directive in ipairs(file.directives) do
    table.insert(texts, directive.before)
    table.insert(texts, directive.name ~= "include" and directive.rest or "")
  end
  for word in table.concat(texts, " "):gmatch "[%a_][%w_]*" do
    words[word] = true
  end
  return words
end

---@class weft.glsl.Configuring
---@field gathered weft.glsl.Gathered
---@field macros table<string, true> those that may differ between entries
---@field found table<integer, true> the files that may

---@param self weft.glsl.Configuring
---@param file weft.glsl.File
---@param words table<string, true> its own
---@return boolean
local function may_differ(self, file, words)
  for word in pairs(words) do
    if self.macros[word] then
      return true
    end
  end
  for _, directive in ipairs(file.directives) do
    if self.found[self.gathered.targets[directive]] then
      return true
    end
  end
  return false
end

---An include differs if it mentions a macro that does, or includes a file that does. Then so do its macros.
---@param gathered weft.glsl.Gathered
---@return table<integer, true> by the files' numbers
local function configured(gathered)
  local self = { gathered = gathered, macros = differing_macros(gathered), found = {} }
  local words, has_grown = {}, next(self.macros) ~= nil
  while has_grown do
    has_grown = false
    for number = #gathered.files, 2 + gathered.entry_count, -1 do
      local file = gathered.files[number]
      words[number] = words[number] or words_of(file)
      if not self.found[number] and may_differ(self, file, words[number]) then
        self.found[number] = true
        has_grown = true
        for _, directive in ipairs(file.directives) do
          self.macros[directives.macro_of(directive) or ""] = true
        end
      end
    end
  end
  return self.found
end

return configured
