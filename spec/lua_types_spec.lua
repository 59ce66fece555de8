-- scripts/types describes the C modules for the language server. It must say just what they have.
local core = require "weft.core"
local kit = require "spec.kit"

-- The names of each class's fields and functions. A table stands for the class declared just before it.
local function declared_in(path)
  local classes, by_local, current = {}, {}, nil
  for line in kit.read(path):gmatch "[^\n]+" do
    local class, parent = line:match "^%-%-%-@class ([%w.]+):? ?([%w.]*)"
    local variable = line:match "^local (%w+) = {}"
    local holder, name = line:match "^function (%w+)[.:]([%w_]+)"
    local field = line:match "^%-%-%-@field ([%w_]+)"
    if class then
      current = { close = (classes[parent] or {}).close }
      classes[class] = current
    elseif variable then
      by_local[variable] = current
    elseif holder then
      local owner = by_local[holder]
      owner[name] = true
    elseif field then
      current[field] = true
    end
  end
  return classes
end

local function names_in(holder)
  local names = {}
  for name in pairs(holder) do
    names[name] = type(name) == "string" and not name:find "^__" or nil
  end
  return names
end

local types = declared_in "scripts/types/core.lua"

describe("the types of weft.core", function()
  it("have just its functions and tables", function()
    assert.same(names_in(core), types["weft.core"])
    assert.same(names_in(core.names), types["weft.core.Names"])
  end)

  it("have just the methods of each of its classes", function()
    local seen = {}
    for key, metatable in pairs(debug.getregistry()) do
      local word = type(key) == "string" and key:match "^weft%.core%.(.*)"
      if word then
        local class = "weft.core." .. ("_" .. word):gsub("_(%l)", string.upper)
        assert.same(names_in(metatable.__index), types[class], class)
        seen[class] = true
      end
    end
    for class, names in pairs(types) do
      assert.is_true(
        seen[class] or not names.close or class == "weft.core.Object",
        class .. " does not exist"
      )
    end
    assert.is_true(seen["weft.core.Plane"])
  end)

  it("have the fields of the tables that it returns", function()
    local video = { path = "a.y4m", width = 2, height = 2 }
    assert.same(names_in(core.formats.rgba8), types["weft.core.Format"])
    assert.same(names_in(assert(core.describe_video(video))), types["weft.core.VideoInfo"])
    local picture = names_in(assert(core.probe "docs/images/grade.jpg"))
    picture.primaries = true
    assert.same(picture, types["weft.core.PictureInfo"])
  end)
end)

describe("the types of weft.window", function()
  it("have just its functions", function()
    if not package.searchpath("weft.window", package.cpath) then
      return pending "this build has no window"
    end
    assert.same(names_in((require "weft.window")), declared_in("scripts/types/window.lua")["weft.window"])
  end)
end)

describe("the types of weft.ocio", function()
  it("have just its functions", function()
    if not package.searchpath("weft.ocio", package.cpath) then
      return pending "this build has no OpenColorIO"
    end
    assert.same(names_in((require "weft.ocio")), declared_in("scripts/types/ocio.lua")["weft.ocio"])
  end)
end)

describe("the types of weft.text", function()
  it("have just its functions", function()
    if not package.searchpath("weft.text", package.cpath) then
      return pending "this build has no text"
    end
    assert.same(names_in((require "weft.text")), declared_in("scripts/types/text.lua")["weft.text"])
  end)
end)
