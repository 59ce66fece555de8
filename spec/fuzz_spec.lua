-- WEFT_FUZZ_SECONDS runs each target for that long, and WEFT_FUZZ_SEED chooses other cases.
local kit = require "spec.kit"
local suggest = require "weft.base.suggest"
local targets = require "spec.fuzz.targets"

local SECONDS, SEED = tonumber(os.getenv "WEFT_FUZZ_SECONDS"), tonumber(os.getenv "WEFT_FUZZ_SEED") or 1
local PATIENCE = 120

-- `target` is Lua for it. A failure leaves its folder, with the input that caused it.
local function fuzz(target, seconds, timeout)
  local folder = kit.folder()
  local program = ('require("spec.fuzz.campaign").main(%s, %q, %d, %s)'):format(
    target,
    folder.path,
    SEED,
    seconds
  )
  local status, output, errors = kit.shell(
    ("XDG_CACHE_HOME=%s timeout %g lua5.4 -e %s"):format(
      kit.quote(folder:file "cache"),
      timeout,
      kit.quote(program)
    )
  )
  return status == 0 and errors == "", folder, ("status %d: %s%s"):format(status, output, errors)
end

describe("damaged input gets a diagnostic that blames it, and nothing worse:", function()
  for _, name in ipairs(suggest.keys(targets)) do
    it(name, function()
      local passed, folder, said =
        fuzz(('require("spec.fuzz.targets").%s'):format(name), SECONDS, (SECONDS or 0) + PATIENCE)
      assert(
        passed,
        ("with WEFT_FUZZ_SEED=%d, on %s, %s"):format(SEED, folder:file(targets[name].file), said)
      )
      folder:__close()
      io.write(SECONDS and ("%s: %s"):format(name, said) or "")
    end)
  end
end)

describe("the fuzzer", function()
  local PARSER =
    [[{ file = "input", cases = 100, seeds = function() return { "size 1" } end, run = function(path)
    local diagnostic = require "weft.base.diagnostic"
    if require("spec.kit").read(path) ~= "size 1" then %s end
  end }]]

  for fault, case in pairs {
    ["a Lua error"] = { "return path.size.x", "not a diagnostic" },
    ["a Lua error in a diagnostic"] = {
      "diagnostic.call(function() return path.size.x end)",
      "an internal error",
    },
    ["blame on another file"] = { 'diagnostic.raise_at({ file = "other" }, "bad-file", "no")', "not blamed" },
    ["a crash"] = { 'os.execute "kill -KILL $PPID"', "status 137" },
    ["a hang"] = { "while true do end", "status 124", 0.5 },
    ["a sanitizer's report"] = { 'io.stderr:write "runtime error"', "runtime error" },
  } do
    it("notices " .. fault, function()
      local passed, folder, said = fuzz(PARSER:format(case[1]), nil, case[3] or PATIENCE)
      local _ <close> = folder
      assert.is_false(passed)
      assert.matches(case[2], said)
    end)
  end
end)
