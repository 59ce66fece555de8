-- WEFT_PATH: the folders in which `require` and `#include` look, after the graph's own.
local paths = require "weft.base.paths"
local sources = require "weft.base.sources"

local search = {}

---In order, each once and with no last slash. A relative one is from the working folder. An empty entry is
---skipped, and does not mean the working folder: `WEFT_PATH=$WEFT_PATH:lib` leaves one by accident.
---@return string[]
function search.folders()
  local folders, seen = {}, {}
  for entry in (os.getenv "WEFT_PATH" or ""):gmatch "[^:]+" do
    local folder = entry:match "^(.+[^/])/*$" or entry:sub(1, 1)
    folders[#folders + 1] = not seen[folder] and folder or nil
    seen[folder] = true
  end
  return folders
end

---The file of a Lua module, beside the graph or on WEFT_PATH. Each place is noted, so that a file which
---appears in an earlier one counts as a change.
---@param name string
---@param own? string the graph's folder, as paths.folder gives it
---@return string? file
---@return string[] tried a file in each folder
function search.module(name, own)
  local prefixes, tried = { own }, {}
  for _, folder in ipairs(search.folders()) do
    prefixes[#prefixes + 1] = folder .. "/"
  end
  for _, prefix in ipairs(prefixes) do
    local stem = prefix .. name:gsub("%.", "/")
    tried[#tried + 1] = stem .. ".lua"
    for _, file in ipairs { stem .. ".lua", stem .. "/init.lua" } do
      sources.note(file)
      if paths.readable(file) then
        return file, tried
      end
    end
  end
  return nil, tried
end

return search
