-- WEFT_THOROUGH=1 runs 100 times as many graphs, and WEFT_GRAPHS=N exactly N of each kind.
local execute = require "spec.random.execute"
local generate = require "spec.random.generate"
local interpret = require "spec.random.interpret"
local kit = require "spec.kit"

local function count(usual)
  return tonumber(os.getenv "WEFT_GRAPHS") or kit.thorough and 100 * usual or usual
end

local function assert_results(expected, program, options, label)
  local ok, actual = pcall(execute, program, options)
  assert.is_true(ok, label .. ": " .. tostring(actual))
  for name, bytes in pairs(expected) do
    assert.is_true(bytes == actual[name], ("%s: %s differs"):format(label, name))
  end
end

describe("random graphs", function()
  it("come out as a Lua interpreter of the written order says", function()
    for seed = 1, count(120) do
      local program = generate(seed, 4)
      local expected = interpret(program)
      assert_results(expected, program, { timing = seed % 2 == 0 }, "seed " .. seed)
      assert_results(expected, program, { shuffle = seed }, "shuffled seed " .. seed)
    end
  end)

  it("do so however their passes touch their resources #modern #slow", function()
    for seed = 1, count(25) do
      local program = generate(1000 + seed, 4, true)
      local expected = interpret(program)
      assert_results(expected, program, {}, "varied seed " .. 1000 + seed)
      assert_results(expected, program, { shuffle = seed }, "shuffled varied seed " .. 1000 + seed)
    end
  end)

  -- Its draw reads memory that the next batch clears, behind a barrier at the start of a command buffer.
  it("hold under many interleavings #slow", function()
    local program = generate(1, 4)
    local expected = interpret(program)
    for seed = 1, 30 do
      assert_results(expected, program, { shuffle = seed }, "shuffle " .. seed)
    end
  end)

  it("large enough to overlap on a GPU equal the serial run, bit for bit #slow", function()
    for seed = 1, count(12) do
      local program = generate(-seed, 256)
      assert_results(execute(program, { serial = true }), program, { timing = false }, "seed -" .. seed)
    end
  end)

  it("and do so however their passes touch their resources #modern #slow", function()
    for seed = 1, count(4) do
      local program = generate(-seed, 256, true)
      assert_results(
        execute(program, { serial = true }),
        program,
        { timing = false },
        "varied seed -" .. seed
      )
    end
  end)
end)
