-- What the importers' specs share.
local assert = require "luassert"
local kit = require "spec.kit"
local weft = require "weft"

local imports = {}

-- The picture after some frames, which the folder that `weft import` writes must give too.
function imports.render(path, options, frames)
  local folder <close> = kit.folder()
  local words, pictures = {}, {}
  for index, each in ipairs(type(path) == "table" and path or { path }) do
    words[index] = kit.quote(each)
  end
  local status, _, errors = folder:shell("weft import " .. table.concat(words, " ") .. " -o made")
  assert.equal(0, status, errors)
  for index, graph in ipairs { path, folder:file "made" } do
    local run <close> = weft.run(weft.load(graph), options or { size = { 4, 4 } })
    run:step(frames)
    pictures[index] = run:read "color"
  end
  assert.is_true(pictures[1]:bytes() == pictures[2]:bytes(), "the written graph differs")
  return pictures[1]
end

-- Each diagnostic as "severity code line".
function imports.problems(path, options)
  local list = {}
  for index, problem in ipairs(weft.check(path, options)) do
    list[index] = ("%s %s %s:%d"):format(
      problem.severity,
      problem.code,
      problem.file:match "[^/]*$",
      problem.line
    )
  end
  return list
end

-- Red grows to the right, and green downward.
function imports.ramp(width, height)
  return weft.pixels {
    size = { width, height },
    fill = function(x, y)
      return x / 8, y / 8, 0.25, 1
    end,
  }
end

return imports
