-- fx.text.
local fx = require "weft.fx"
local kit = require "spec.kit"
local weft = require "weft"

if not package.searchpath("weft.text", package.cpath) then
  return pending "this build has no text"
end

local SIZE = { 192, 64 }
local SANS = "DejaVu Sans"

local function file_of(family)
  return (select(2, kit.shell(("fc-match -f '%%{file}' %s"):format(kit.quote(family)))))
end

local function graph_of(options, under, header)
  header = header or {}
  header.size = SIZE
  return kit.graph(function(g, p)
    local plate = g:filter(
      "plate",
      { shader = kit.solid, format = "rgba32f", bind = { value = under or { 0, 0, 0, 0 } } }
    )
    g:output("out", fx.text(g, plate, type(options) == "function" and options(p) or options))
  end, header)
end

local function draw(options, under)
  local run <close> = weft.run(graph_of(options, under))
  run:step()
  return run:read "out"
end

local function plain(text, font)
  return draw { text = text, font = font or SANS, size = 24, position = { 8, 4 } }
end

local function assert_alike(expected, actual, message)
  assert.is_true(expected:bytes() == actual:bytes(), message or "the pictures differ")
end

-- The sum of a picture's first channel, its centre, and the rectangle that has any.
local function measure(pixels)
  local ink = { sum = 0, x = 0, y = 0, left = math.huge, top = math.huge, right = 0, bottom = 0 }
  for index = 0, pixels.width * pixels.height - 1 do
    local x, y = index % pixels.width, index // pixels.width
    local value = pixels:at(x, y)
    if value > 0 then
      ink.sum, ink.x, ink.y = ink.sum + value, ink.x + value * x, ink.y + value * y
      ink.left, ink.right = math.min(ink.left, x), math.max(ink.right, x + 1)
      ink.top, ink.bottom = math.min(ink.top, y), math.max(ink.bottom, y + 1)
    end
  end
  ink.x, ink.y = ink.x / ink.sum, ink.y / ink.sum
  return ink
end

-- How much of their ink two pictures do not share, once their centres are together.
local function mismatch(a, b)
  local of_a, of_b = measure(a), measure(b)
  local across, down = math.floor(of_b.x - of_a.x + 0.5), math.floor(of_b.y - of_a.y + 0.5)
  local shared = 0
  for y = math.max(of_a.top, -down), math.min(of_a.bottom, b.height - down) - 1 do
    for x = math.max(of_a.left, -across), math.min(of_a.right, b.width - across) - 1 do
      shared = shared + math.min(a:at(x, y), (b:at(x + across, y + down)))
    end
  end
  return 1 - shared / math.max(of_a.sum, of_b.sum)
end

describe("fx.text", function()
  it("shapes and orders each script as Pango does", function()
    local folder <close> = kit.folder()
    for _, case in ipairs {
      { SANS, "AVATAR office" },
      { SANS, "مرحبا (ab) 12" },
      { SANS, "a שלום! 45 b" },
      { "Lohit Devanagari", "क्षत्रियकिताब" },
      { "Loma", "น้ำที่นี่สวัสดี" },
      { "WenQuanYi Micro Hei", "日本語한국" },
    } do
      local font, text = case[1], case[2]
      local status, _, errors = folder:shell(
        "pango-view -q --pixels --hinting=none --hint-metrics=off --subpixel-positions --antialias=gray "
          .. ("--foreground=white --background=black --font='%s 24' -t '%s' -o a.png"):format(font, text)
      )
      assert.equal(0, status, errors)
      local theirs = weft.pixels(folder:file "a.png", { space = "raw" })
      -- Pango puts its glyphs on whole pixels, which accounts for this much.
      assert.near(0, mismatch(theirs, plain(text, font)), 0.15, text)
    end
  end)

  it("takes what a font lacks from the next in its list, and then from the system's", function()
    local thai = measure(plain("สวัสดี", "Loma"))
    assert.near(thai.sum, measure(plain("สวัสดี", { "DejaVu Sans Mono", "Loma" })).sum, 1e-3)
    assert.is_true(mismatch(plain "日", plain "本") > 0.2)
  end)

  it("finds a font by its family and style, by its full name, or as a file beside the script", function()
    local bold = draw { text = "Ag", font = "dejavu sans", bold = true, size = 24, position = { 8, 4 } }
    assert.is_true(measure(bold).sum > 1.3 * measure(plain "Ag").sum)
    assert_alike(bold, plain("Ag", "DejaVu Sans Bold"))
    local folder <close> = kit.folder()
    folder:write("Maison é.TTF", kit.read(file_of "DejaVu Sans:bold"))
    local script = [[return require("weft").graph { size = { 192, 64 }, build = function(g)
      local plate = g:image("plate", { format = "rgba32f", clear = 0 })
      local options = { text = "Ag", font = "Maison é.TTF", size = 24, position = { 8, 4 } }
      g:output("out", require("weft.fx").text(g, plate, options))
    end }]]
    local run <close> = weft.run(folder:write("graph.lua", script))
    run:step()
    assert_alike(bold, run:read "out")
  end)

  it("draws a text the same however it was saved", function()
    assert_alike(plain "é\nb", plain "\u{feff}e\u{301}\r\nb\r\n")
    assert_alike(plain "12", plain(12.0))
  end)

  it("keeps a counter still, even in a font whose digits differ in width", function()
    local function width(text, tabular)
      return measure(draw { text = text, font = "Loma", size = 24, background = 1, tabular = tabular }).right
    end
    assert.equal(width "1111", width "0478")
    assert.not_equal(width("1111", false), width("0478", false))
  end)

  it("puts its anchor at its position, or else at that place of the picture", function()
    local box =
      measure(draw { text = "a\nbc", background = 1, anchor = "bottom-right", position = { 100, 50 } })
    assert.same({ 100, 50 }, { box.right, box.bottom })
    box = measure(draw { text = "a", background = 1, anchor = "bottom-left", margin = 3 })
    assert.same({ 3, 61 }, { box.left, box.bottom })
    box = measure(draw { text = "a", background = 1, anchor = "center" })
    assert.near(192, box.left + box.right, 1)
    assert.near(64, box.top + box.bottom, 1)
  end)

  it("aligns its lines, and spaces them", function()
    local function ink(align, spacing)
      return measure(draw { text = "l\n      ", font = SANS, size = 20, align = align, spacing = spacing })
    end
    assert.near((ink("left").x + ink("right").x) / 2, ink("center").x, 0.51)
    assert.is_true(ink("right").x > ink("left").x + 30)
    -- The font rises 1901 and falls 483 of its 2048 units: 19 and 5 whole pixels.
    local single = measure(draw { text = "\nl", font = SANS, size = 20, margin = 0 })
    assert.near(
      single.y + 12,
      measure(draw { text = "\nl", font = SANS, size = 20, margin = 0, spacing = 1.5 }).y,
      1e-6
    )
  end)

  it("lays the background and then the text over a premultiplied picture", function()
    local coverage = draw { text = "g", size = 24, position = { 8, 4 }, padding = 5 }
    local under = { 4, 0.25, -0.125, 0.5 }
    local options = { text = "g", size = 24, position = { 8, 4 }, padding = 5, opacity = 0.5 }
    options.color, options.background = { 1, 0.5, 0, 0.8 }, { 0, 0, 1, 0.5 }
    local result, ink = draw(options, under), measure(coverage)
    for x = ink.left - 1, ink.right do
      local share = 0.4 * coverage:at(x, ink.top + 6)
      local expected = { 3, 0.1875, 0.15625, 0.625 }
      for channel, value in ipairs { 1, 0.5, 0, 1 } do
        expected[channel] = value * share + expected[channel] * (1 - share)
      end
      kit.assert_pixel(expected, result, x, ink.top + 6, 1e-5)
    end
    kit.assert_pixel(under, result, 7, 10)
  end)

  it("draws nothing for an empty text", function()
    assert.equal(0, measure(draw { text = "", background = 1 }).sum)
  end)

  it("is one dispatch for a list of texts, fused with the filter before", function()
    local graph = graph_of {
      texts = {
        { text = "a" },
        {
          text = function()
            return "b"
          end,
          anchor = "right",
        },
      },
    }
    assert.same({ "plate" }, kit.named(weft.plan(graph).passes, "text/draw").fuses)
  end)
end)

describe("fx.text with a function of the frame", function()
  local WORDS = { "0001", "שלום", "", "two\nlines", "日本", "0001", "Ω" }

  local function word(frame)
    return WORDS[frame.index % #WORDS + 1]
  end

  local function burn_ins(text, color)
    return {
      size = 16,
      color = color,
      texts = { { text = text }, { text = "shot", anchor = "bottom-right" } },
    }
  end

  it("shows each frame's text, in flight, in series and on several devices", function()
    local expected = {}
    for index, text in ipairs(WORDS) do
      expected[index] = draw(burn_ins(text))
    end
    local two = { kit.device().index, kit.device().index }
    for _, mode in ipairs { {}, { serial = true }, { device = two }, { device = two, split = "tiles" } } do
      local seen = {}
      local graph = kit.graph(function(g)
        local plate =
          g:filter("plate", { shader = kit.solid, format = "rgba32f", bind = { value = { 0, 0, 0, 0 } } })
        g:readback("seen", fx.text(g, plate, burn_ins(word)), function(pixels)
          seen[#seen + 1] = pixels
        end)
      end, { size = SIZE })
      local run <close> = weft.run(graph, mode)
      run:step(#WORDS)
      for index, pixels in ipairs(expected) do
        assert_alike(pixels, seen[index], WORDS[index])
      end
    end
  end)

  it("is right after a seek, and in a capture", function()
    local run <close> = weft.run(graph_of(burn_ins(word)))
    run:render { first = 3, last = 3 }
    assert_alike(draw(burn_ins(WORDS[4])), run:capture "text/draw")
  end)

  it("needs no rebuild, compile or allocation", function()
    local run <close> = weft.run(graph_of(burn_ins(word)))
    run:step()
    local before = run:stats()
    run:step(10)
    for _, key in ipairs { "rebuilds", "compiles", "pipelines", "allocations" } do
      assert.equal(before[key], run:stats()[key], key)
    end
  end)

  it("opens no font and draws no text again for a slider, which keeps the graph", function()
    local native = require "weft.text"
    for _, text in ipairs {
      "still",
      function()
        return "moving"
      end,
    } do
      local run <close> = weft.run(graph_of(function(p)
        return burn_ins(text, p.grey)
      end, nil, { params = { grey = 1 } }))
      run:step()
      local set, opened = spy.on(native, "set"), spy.on(native, "fonts")
      local declared = kit.graphs_declared(function()
        run:set("grey", 0.5)
        run:step()
      end)
      local calls = #set.calls + #opened.calls
      set:revert()
      opened:revert()
      assert.same({ 0, 0 }, { declared, calls })
      assert_alike(draw(burn_ins(text, 0.5)), run:read "out")
    end
  end)

  it("has room for `lines` lines, and says when that is too few", function()
    local options = {
      size = 40,
      text = function()
        return ("WWWW\n"):rep(12)
      end,
    }
    assert.matches("raise lines", kit.problem(draw, options).message)
    options.lines = 12
    assert.is_true(measure(draw(options)).sum > 0)
  end)
end)

describe("fx.text reports", function()
  local function assert_refused(code, pattern, options)
    local problem = kit.problem(draw, options)
    assert.equal(code, problem.code, problem.message)
    assert.matches(pattern, problem.message)
    assert.matches("text_spec", problem.file)
  end

  it("a character that no font has, and bytes that are no text, in any frame", function()
    for text, expected in pairs {
      ["a\u{10FFFD}"] = { "unsupported", "U%+10FFFD" },
      ["caf\233"] = { "bad-value", "UTF%-8" },
      ["a\0b"] = { "bad-value", "U%+0000" },
      [("a"):rep(70000)] = { "limit", "65536" },
    } do
      assert_refused(expected[1], expected[2], { text = text })
      assert_refused(expected[1], expected[2], {
        text = function()
          return text
        end,
      })
    end
    assert_refused("bad-value", "string or a number", { text = function() end })
  end)

  it("a font that is not there, or is not one", function()
    local folder <close> = kit.folder()
    assert_refused("missing-file", 'did you mean "DejaVu Sans"', { text = "a", font = "DejaVu Snas" })
    assert_refused("missing-file", "gone.otf", { text = "a", font = { SANS, "gone.otf" } })
    assert_refused("missing-file", "no bold face", { text = "a", font = "Lohit Devanagari", bold = true })
    local cut = folder:write("cut.ttf", kit.read(file_of(SANS)):sub(1, 2000))
    assert_refused("bad-file", "cut.ttf", { text = "a", font = cut })
  end)

  it("a text too large to draw, before it takes the memory", function()
    assert_refused("limit", "pixels", { text = ("W"):rep(1000), size = 4096 })
  end)

  it("a build that lacks the font libraries, which no other graph loads", function()
    local script = [[
      local fx, weft = require "weft.fx", require "weft"
      assert(not package.loaded["weft.text"])
      package.cpath = ""
      print(weft.check(weft.graph { build = function(g) fx.text(g, g:image "a", { text = "a" }) end })[1].code)]]
    local _, output, errors = kit.shell("lua5.4 -e " .. kit.quote(script))
    assert.equal("unsupported\n", output, errors)
  end)
end)
