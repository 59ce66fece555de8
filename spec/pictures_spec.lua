-- Pictures large enough for several threads, in the forms that other programs give them.
local kit = require "spec.kit"
local weft = require "weft"

local WIDTH, HEIGHT = 301, 280

-- Multiples of 1/256, which a half holds exactly, in no pattern that would hide a misplaced row.
local function value(x, y, channel)
  return (x * x * (channel + 2) + y * y * 7 + x * y) % 251 / 256
end

local function whole(x, y)
  return value(x, y, 1), value(x, y, 2), value(x, y, 3), value(x, y, 4)
end

local function count_wrong(pixels, expected)
  local wrong = 0
  for y = 0, pixels.height - 1 do
    for x = 0, pixels.width - 1, 6 do
      local r, g, b, a = pixels:at(x, y)
      local red, green, blue, alpha = expected(x, y)
      wrong = wrong + (r == red and g == green and b == blue and a == alpha and 0 or 1)
    end
  end
  return wrong
end

describe("an EXR that Weft wrote and OpenImageIO rewrote", function()
  if kit.shell "command -v oiiotool" ~= 0 then
    return pending "needs oiiotool"
  end

  local source = weft.pixels { size = { WIDTH, HEIGHT }, fill = whole }

  local function moved(x, y)
    local inside = x + 19 < WIDTH and y >= 37 and y - 37 < HEIGHT
    if inside then
      return whole(x + 19, y - 37)
    end
    return 0, 0, 0, 0
  end

  local function grey(x, y)
    return value(x, y, 2), value(x, y, 2), value(x, y, 2), 1
  end

  local function without_green(x, y)
    return value(x, y, 1), 0, value(x, y, 3), 1
  end

  local WINDOW = "--origin -16+40 --fullsize 310x290+3+3"
  local forms = {
    ["--compression zips --attrib openexr:lineOrder decreasingY"] = whole,
    ["--compression piz"] = whole,
    ["--compression rle --tile 32 48"] = whole,
    ["--dup --flip --siappend"] = whole,
    ["--ch R,G,B,A,AO=R -d AO=half"] = whole,
    ["-d A=float"] = whole,
    ["--ch Y=G"] = grey,
    ["--ch R,B"] = without_green,
    [WINDOW] = moved,
    [WINDOW .. " --tile 64 16"] = moved,
    [WINDOW .. " --compression piz"] = moved,
  }

  for _, bits in ipairs { 16, 32 } do
    it(("keeps every value of %d bits"):format(bits), function()
      local folder <close> = kit.folder()
      source:save(folder:file "ours.exr", { bits = bits })
      local command = {}
      for form in pairs(forms) do
        command[#command + 1] = ("oiiotool ours.exr %s -o '%s.exr'"):format(form, form)
      end
      assert.equal(0, (folder:shell(table.concat(command, " && "))))
      for form, expected in pairs(forms) do
        assert.equal(0, count_wrong(weft.pixels(folder:file(form .. ".exr")), expected), form)
      end
    end)
  end
end)

describe("a large picture", function()
  local SIZE = { 640, 512 }

  local function numbered(frame)
    return function(x, y)
      return value(x, y, frame), value(x, y, 4), frame / 4, 1
    end
  end

  it("changes its format row by row, however the rows are shared out", function()
    local folder <close> = kit.folder()
    weft.pixels({ size = SIZE, fill = whole }):save(folder:file "halves.exr", { bits = 16 })
    assert.equal(0, count_wrong(weft.pixels(folder:file "halves.exr"), whole))
  end)

  it("that is read while the device opens is the right one, of a still and of a sequence", function()
    local folder <close> = kit.folder()
    for frame = 1, 3 do
      weft.pixels({ size = SIZE, fill = numbered(frame) }):save(folder:file(frame .. ".exr"), { bits = 16 })
    end
    folder:write(
      "graph.lua",
      [[return require("weft").graph { build = function(g)
        g:output("moving", g:input "plate")
        g:output("still", g:input("still", { file = "1.exr" }))
      end }]]
    )
    local command = "weft run graph.lua --in plate=#.exr --frames 2-2 -o moving=a.exr -o still=b.exr"
    assert.equal(0, (folder:shell(command)))
    assert.equal(0, count_wrong(weft.pixels(folder:file "a.exr"), numbered(2)))
    assert.equal(0, count_wrong(weft.pixels(folder:file "b.exr"), numbered(1)))
  end)
end)

describe("weft run", function()
  it("downloads an output only as its file needs it, and one with no file as it is", function()
    local folder <close> = kit.folder()
    folder:write(
      "graph.lua",
      [[return require("weft").graph { size = { 8, 8 }, build = function(g)
        for _, name in ipairs { "encoded", "plain", "unsaved" } do
          g:output(name, g:image(name, { clear = 0.25 }))
        end
      end }]]
    )
    local _, printed = folder:shell "weft run graph.lua -o encoded=a.png -o plain=a.exr --stats -"
    local downloads = {}
    for _, pass in ipairs(require("dkjson").decode(printed).passes) do
      downloads[pass.name] = (pass.name:find "^@output" or pass.name:find "^@save") and true
    end
    assert.same({ ["@save:encoded"] = true, ["@output:plain"] = true, ["@output:unsaved"] = true }, downloads)
    kit.assert_pixel({ 0.25, 0.25, 0.25 }, weft.pixels(folder:file "a.png"), 3, 3, 0.003)
  end)
end)
