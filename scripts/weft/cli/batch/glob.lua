-- The files that a pattern of --each matches: stills and videos one by one, and sequences as wholes.

local core = require "weft.core"
local lfs = require "lfs"

local glob = {}

---A file, or a sequence of them.
---@class weft.cli.Match
---@field path string as an input takes it
---@field stem string its name without the folder, the ending and a sequence's number
---@field files string[]

local CHARACTER = "[^\128-\191][\128-\191]*"

-- Wider than any number in a file's name, so that padded numbers compare as text.
local DIGITS = 32

---@param text string
---@return string pattern that matches just that
local function escaped(text)
  return (text:gsub("%p", "%%%0"))
end

---@param inside string of the brackets
---@return string
local function set_of(inside)
  local negation, members = inside:match "^([!^]?)(.+)$"
  return ("[%s%s]"):format(negation == "" and "" or "^", (escaped(members):gsub("(%w)%%%-(%w)", "%1-%2")))
end

---A part of a glob as a Lua pattern.
---@param part string
---@param has_sets? boolean else brackets are only characters
---@return string
local function translate(part, has_sets)
  local before, inside, after = part:match "^(.-)%[([^%]]+)%](.*)$"
  if has_sets and inside then
    return translate(before) .. set_of(inside) .. translate(after, true)
  end
  return (escaped(part):gsub("%%(.)", { ["*"] = ".*", ["?"] = CHARACTER }))
end

---@param name string
---@param part string
---@param has_sets? boolean
---@return boolean
local function fits(name, part, has_sets)
  return name:find("^" .. translate(part, has_sets) .. "$") ~= nil
end

---@param folder string with its last slash, or "" for the working folder
---@param hidden? boolean whether to list the names that start with a dot
---@return string[]
local function names_in(folder, hidden)
  local names = {}
  local opened, entries, state = pcall(lfs.dir, folder .. ".")
  for name in opened and entries or next, opened and state or {} do
    if name ~= "." and name ~= ".." and (hidden or not name:find "^%.") then
      names[#names + 1] = name
    end
  end
  return names
end

---@param name string
---@return string
local function with_small_ending(name)
  return (name:gsub("%.%w+$", string.lower))
end

---Brackets are common in names, so they make a set only where they match nothing as they stand.
---@param folder string
---@param part string
---@param is_file? boolean so that an ending fits in any letter case
---@return string[]
local function matching(folder, part, is_file)
  if lfs.symlinkattributes(folder .. part, "mode") then
    return { part }
  end
  local names = names_in(folder, part:find "^%." ~= nil)
  local spell = is_file and part:find "%.%w+$" and with_small_ending or tostring
  local found = {}
  for _, has_sets in ipairs { false, true } do
    local pattern = "^" .. translate(spell(part), has_sets) .. "$"
    for _, name in ipairs(found[1] and {} or names) do
      found[#found + 1] = spell(name):find(pattern) and name or nil
    end
  end
  return found
end

---Adds a folder and all below it. Links are not followed, since they may go in circles.
---@param folder string
---@param folders string[]
local function add_tree(folder, folders)
  folders[#folders + 1] = folder
  for _, name in ipairs(names_in(folder)) do
    if lfs.symlinkattributes(folder .. name, "mode") == "directory" then
      add_tree(folder .. name .. "/", folders)
    end
  end
end

---@param pattern string of folders, with its last slash
---@return string[] folders each with its last slash
local function folders_of(pattern)
  local folders = { pattern:match "^/?" }
  for part in pattern:gmatch "[^/]+" do
    local deeper = {}
    for _, folder in ipairs(folders) do
      if part == "**" then
        add_tree(folder, deeper)
      else
        for _, name in ipairs(matching(folder, part)) do
          deeper[#deeper + 1] = folder .. name .. "/"
        end
      end
    end
    folders = deeper
  end
  return folders
end

---A link that leads nowhere is kept, so that it is reported.
---@param folder string
---@param part string
---@param matches weft.cli.Match[]
local function add_files(folder, part, matches)
  for _, name in ipairs(matching(folder, part, true)) do
    local path = folder .. name
    if lfs.attributes(path, "mode") ~= "directory" then
      matches[#matches + 1] = { path = path, stem = name:match "^(.+)%.[^.]*$" or name, files = { path } }
    end
  end
end

---The name of the sequence that a file belongs to, if it has a number where a pattern has a place for one.
---@param name string
---@param start string of the pattern, before that place
---@param place string
---@return string? sequence
---@return string? stem
local function sequence_of(name, start, place)
  local before, digits, ending = name:match "^(.-)(%d+)(%.[^.]*)$"
  local number = digits and math.tointeger(tonumber(digits))
  if not number or not (fits(before, start) or fits(before, start, true)) then
    return nil
  end
  local sequence = before .. place .. ending
  return core.sequence_path(sequence, number) == name and sequence or nil, before:match "^.*[^._ -]"
end

---A sequence whose files have only numbers for names takes its folder's.
---@param folder string
---@param part string that ends in a number's place and an ending
---@param matches weft.cli.Match[]
local function add_sequences(folder, part, matches)
  local start, place, ending = part:match "^(.-)(#+)(%.[^.]*)$"
  if not start then
    start, place, ending = part:match "^(.-)(%%0?%d*d)(%.[^.]*)$"
  end
  local known = {}
  for _, name in ipairs(start and matching(folder, start .. "*" .. ending, true) or {}) do
    local sequence, stem = sequence_of(name, start, place)
    if sequence then
      if not known[sequence] then
        known[sequence] = { path = folder .. sequence, stem = stem or folder:match "([^/]*)/?$", files = {} }
        matches[#matches + 1] = known[sequence]
      end
      table.insert(known[sequence].files, folder .. name)
    end
  end
end

---Sorts as people count: "take2" before "take10", whatever the letters' case.
---@param matches weft.cli.Match[]
local function sort_naturally(matches)
  local keys = {}
  for _, match in ipairs(matches) do
    local padded = match.path:lower():gsub("%d+", function(digits)
      return ("0"):rep(DIGITS - #digits) .. digits
    end)
    keys[match] = padded .. "\0" .. match.path
  end
  table.sort(matches, function(a, b)
    return keys[a] < keys[b]
  end)
end

---@param pattern string
---@return weft.cli.Match[]
local function matches_of(pattern)
  local above, part = pattern:match "^(.-)([^/]*)$"
  local folders = folders_of(above)
  local matches = {}
  for _, add in ipairs { add_files, add_sequences } do
    for _, folder in ipairs(matches[1] and {} or folders) do
      add(folder, part, matches)
    end
  end
  return matches
end

---Each {a,b} stands for a, for b, and for itself, since a name may have braces.
---@param pattern string
---@return string[]
local function spellings_of(pattern)
  local before, inside, after = pattern:match "^(.-){([^{}]*,[^{}]*)}(.*)$"
  if not inside then
    return { pattern }
  end
  local spellings = {}
  for _, rest in ipairs(spellings_of(after)) do
    spellings[#spellings + 1] = ("%s{%s}%s"):format(before, inside, rest)
    for word in (inside .. ","):gmatch "([^,]*)," do
      spellings[#spellings + 1] = before .. word .. rest
    end
  end
  return spellings
end

---@param pattern string
---@return weft.cli.Match[] in natural order
function glob.matches(pattern)
  local home = pattern:find "^~/" and os.getenv "HOME"
  local matches, is_taken = {}, {}
  for index, spelling in ipairs(spellings_of(home and home .. pattern:sub(2) or pattern)) do
    for _, match in ipairs(matches_of(spelling)) do
      matches[#matches + 1] = not is_taken[match.path] and match or nil
      is_taken[match.path] = true
    end
    -- The first is the pattern as it stands.
    if index == 1 and matches[1] then
      break
    end
  end
  sort_naturally(matches)
  return matches
end

return glob
