-- The examples of each page run in order, in a folder of their own. A block with a file name after its
-- language is written there, `sh` is run, and other `lua` is the body of a build function.
local kit = require "spec.kit"
local lfs = require "lfs"
local weft = require "weft"

local pages = { "README.md" }
for name in lfs.dir "docs" do
  pages[#pages + 1] = name:find "%.md$" and "docs/" .. name or nil
end

local function run_body(code)
  local build = assert(load("local weft, fx, g = ...\n" .. code))
  local graph = kit.graph(function(g)
    build(weft, require "weft.fx", g)
  end)
  assert.same({}, weft.check(graph))
  local run <close> = weft.run(graph)
  run:step(2)
end

describe("the manual #slow", function()
  for _, page in ipairs(pages) do
    it("has examples that work and links that lead somewhere in " .. page, function()
      local folder <close> = kit.folder()
      local text = kit.read(page)
      for language, name, code in text:gmatch "\n```(%l+) ?([^\n]*)\n(.-\n)```" do
        if name ~= "" then
          folder:write(name, code)
        elseif language == "lua" then
          run_body(code)
        elseif language == "sh" then
          local status, output, errors = folder:shell("set -e\n" .. code)
          assert.equal(0, status, code .. output .. errors)
        end
      end
      for link in text:gsub("```.-```", ""):gmatch "%]%(([^):#]+)[)#]" do
        assert.is_table(lfs.attributes((page:match "^.*/" or "") .. link), link)
      end
    end)
  end

  it("explains every diagnostic code, and names every format", function()
    local names = require("weft.core").names
    for _, code in ipairs(names.code) do
      assert.matches("| `" .. code .. "` |", kit.read "docs/diagnostics.md", 1, true)
    end
    for _, format in ipairs(names.format) do
      assert.matches("%f[%w]" .. format .. "%f[%W]", kit.read "docs/language.md")
    end
  end)
end)
