-- A Busted helper that fails each pending spec, unless spec/data/excused/pending.txt gives it a reason.
local busted = require "busted"

local LIST = "spec/data/excused/pending.txt"

local excused = {}
for line in io.lines(LIST) do
  excused[#excused + 1] = line:match "^[^#].*"
end

-- The file's path and the names of the blocks around the spec, and then its own.
local function full_name(element)
  local parent = busted.parent(element)
  return element.descriptor == "file" and element.name .. ":" or full_name(parent) .. " " .. element.name
end

local function is_excused(name)
  for _, start in ipairs(excused) do
    if name:sub(1, #start) == start then
      return true
    end
  end
  return false
end

busted.subscribe({ "test", "end" }, function(element, parent, status)
  local name = status == "pending" and full_name(element)
  if name and not is_excused(name) then
    local message = ("%s\nis pending; make it run, or give its reason in %s"):format(name, LIST)
    -- Busted prints no error of a spec that has ended, so this is its parent's.
    busted.publish({ "error", "pending" }, parent, busted.parent(parent), message, element.trace)
  end
  return nil, true
end)
