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
