local json = require "dkjson"
local kit = require "spec.kit"
local weft = require "weft"

local function noise(count)
  local words = {}
  for index = 1, count // 8 do
    words[index] = ("j"):pack(math.random(0))
  end
  return table.concat(words)
end

describe("weft pack", function()
  math.randomseed(3)
  local FILES =
    { ["in/empty"] = "", ["in/é b/text"] = ("a line of text\r\n"):rep(20000), ["in/noise"] = noise(70000) }

  local function filled()
    local folder = kit.folder()
    folder:write("in/empty", "")
    for name, contents in pairs(FILES) do
      folder:write(name, contents)
    end
    return folder
  end

  for _, codec in ipairs { "lz4", "zstd", "zlib", "lzma", "none" } do
    it("creates, lists, verifies, extracts and loads from any offset with " .. codec, function()
      local folder <close> = filled()
      local script =
        "weft pack create a.pack ./in --chunk 4 --codec %s && weft pack verify a.pack && weft pack \z
          extract a.pack -o out && diff -r in out/in"
      assert.equal(0, (folder:shell(script:format(codec))))
      local entries = json.decode((select(2, folder:shell "weft pack list a.pack --json"))).entries
      assert.same({ name = "in/noise", bytes = 70000, stored_bytes = 70000 }, kit.named(entries, "in/noise"))
      assert.equal(codec ~= "none", kit.named(entries, "in/é b/text").stored_bytes < 32000)
      local queue = weft.queue()
      for _ = 1, 30 do
        local name = math.random(2) == 1 and "in/noise" or "in/é b/text"
        local offset, bytes = math.random(0, 50000), math.random(20000)
        local batch = queue:load { file = folder:file "a.pack", entry = name, offset = offset, bytes = bytes }
        assert.is_true(FILES[name]:sub(offset + 1, offset + bytes) == batch:bytes())
      end
    end)
  end

  it("opens a pack of version 1", function()
    local queue = weft.queue()
    assert.equal(
      ("weft "):rep(600),
      queue:load({ file = "spec/data/version1.pack", entry = "words/weft.txt" }):bytes()
    )
    assert.equal("", queue:load({ file = "spec/data/version1.pack", entry = "empty" }):bytes())
  end)

  it("reads only the chunks that a load touches, and says which one is damaged", function()
    local folder <close> = filled()
    folder:shell "weft pack create a.pack in/noise --chunk 1"
    local whole = kit.read(folder:file "a.pack")
    local path = folder:write("a.pack", whole:sub(1, 48 + 2048) .. "????" .. whole:sub(48 + 2053))
    assert.equal("complete", weft.queue():load({ file = path, entry = "in/noise", offset = 3072 }):wait())
    local status, problem = weft.queue():load({ file = path, entry = "in/noise", offset = 3071 }):wait()
    assert.same({ "failed", "bad-file" }, { status, problem.code })
    for _, action in ipairs { "verify a.pack", "extract a.pack -o out" } do
      local code, _, errors = folder:shell("weft pack " .. action)
      assert.equal(1, code)
      assert.matches("bad%-file.*chunk 2 ", errors)
    end
    assert.same({}, folder:list "out/in")
  end)

  it("leaves the old pack when a new one fails, and writes through no link", function()
    local folder <close> = filled()
    folder:shell "weft pack create a.pack in; mkdir out elsewhere; ln -s ../elsewhere out/in"
    local before = kit.read(folder:file "a.pack")
    assert.equal(1, (folder:shell "weft pack create a.pack in/noise absent"))
    assert.equal(1, (folder:shell "weft pack create a.pack in in/noise"))
    assert.is_true(before == kit.read(folder:file "a.pack"))
    assert.equal(3, (folder:shell "weft pack extract a.pack -o out"))
    assert.same({}, folder:list "elsewhere")
    assert.equal(2, (folder:shell "weft pack"))
  end)
end)
