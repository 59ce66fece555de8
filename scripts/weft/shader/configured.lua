-- The includes that a table's entries cannot share because they set its macros differently.
local directives = require "weft.shader.directives"
local params = require "weft.base.params"

---By macro, what an entry has said about it so far. Equal numbers stand for equal directives.
---@alias weft.glsl.Configuration table<string, integer>

---@class weft.glsl.Configuring
---@field gathered weft.glsl.Gathered
---@field macros weft.glsl.Macros
---@field histories table<string, integer>
---@field history_count integer
---@field first table<integer, weft.glsl.Configuration> by file, that of the first entry to include it
---@field found table<integer, true>

---The number for some directives and then one more.
---@param self weft.glsl.Configuring
---@param history? integer
---@param directive weft.glsl.Directive
---@return integer
local function extend(self, history, directive)
  local key = ("%d %s"):format(history or 0, directives.plain_text(directive))
  if not self.histories[key] then
    self.history_count = self.history_count + 1
    self.histories[key] = self.history_count
  end
  return self.histories[key]
end

---@param self weft.glsl.Configuring
---@param number integer
---@param configuration weft.glsl.Configuration
---@return boolean
local function differs_from_first(self, number, configuration)
  local first = self.first[number]
  for _, side in ipairs { configuration, first } do
    for name in pairs(side) do
      if configuration[name] ~= first[name] and self.macros:mentioned_in(number)[name] then
        return true
      end
    end
  end
  return false
end

---Follows an #include of an entry into all the files that it leads to.
---@param self weft.glsl.Configuring
---@param include weft.glsl.Directive
---@param configuration weft.glsl.Configuration
---@param seen table<integer, true> the files that the entry has included already
local function follow(self, include, configuration, seen)
  local queue = { include }
  for _, directive in ipairs(queue) do
    local number = self.gathered.targets[directive]
    if type(number) == "number" and not seen[number] then
      seen[number] = true
      if not self.first[number] then
        self.first[number] = params.merge(configuration)
      elseif differs_from_first(self, number, configuration) then
        self.found[number] = true
      end
      local inner = self.gathered.files[number].directives
      table.move(inner, 1, #inner, #queue + 1, queue)
    end
  end
end

---Whether a definition within an #if counts may depend on any directive before it.
---@param self weft.glsl.Configuring
---@param entry weft.glsl.File
local function read_entry(self, entry)
  local configuration, seen = {}, {}
  local all_so_far, depth = nil, 0
  for _, directive in ipairs(entry.directives) do
    local name = directives.macro_of(directive)
    all_so_far = extend(self, all_so_far, directive)
    if name then
      configuration[name] = depth > 0 and all_so_far or extend(self, configuration[name], directive)
    elseif directive.name == "include" then
      follow(self, directive, configuration, seen)
    elseif directives.OPENS[directive.name] then
      depth = depth + 1
    elseif directive.name == "endif" then
      depth = depth - 1
    end
  end
end

---@param gathered weft.glsl.Gathered
---@param macros weft.glsl.Macros
---@return table<integer, true> by the files' numbers
local function configured(gathered, macros)
  local self =
    { gathered = gathered, macros = macros, histories = {}, history_count = 0, first = {}, found = {} }
  for number = 2, 1 + gathered.entry_count do
    read_entry(self, gathered.files[number])
  end
  return self.found
end

return configured
