-- WEFT_FUSION_CHAINS=N compares N chains, whose seeds count up from WEFT_FUSION_SEED, and prints the totals.
local compare = require "spec.fusion.compare"
local kit = require "spec.kit"
local write_chain = require "spec.fusion.chain"

local ASKED = tonumber(os.getenv "WEFT_FUSION_CHAINS")
local COUNT = ASKED or 200
local FIRST = tonumber(os.getenv "WEFT_FUSION_SEED") or 1
local CHAINS_IN_A_GRAPH = 25
local MOST_SCRIPTS = 3

-- About a third do: the last of a chain never can, and many others are written so that they must not.
local LEAST_FUSED_SHARE = 0.2

local ENDING = [[
local chain = { seed = %d, filter_count = %d, outputs = { "%s" } }
chain.code = [==[
%s
]==]
local verdict = compare({ chain })[1]
print(verdict.fault or "the same", verdict.reason or "", verdict.fused .. " fused")
os.exit(not verdict.fault)
]]

-- A script for `lua5.4` that needs only Weft.
local function script_of(chain)
  local ending =
    ENDING:format(chain.seed, chain.filter_count, table.concat(chain.outputs, '", "'), chain.code)
  return kit.read("spec/fusion/compare.lua"):gsub("return compare\n$", "") .. ending
end

local function compare_all()
  local verdicts = {}
  local last = FIRST + COUNT - 1
  for start = FIRST, last, CHAINS_IN_A_GRAPH do
    local chains = {}
    for seed = start, math.min(start + CHAINS_IN_A_GRAPH - 1, last) do
      table.insert(chains, write_chain(seed))
    end
    for _, verdict in ipairs(compare(chains)) do
      table.insert(verdicts, verdict)
    end
  end
  return verdicts
end

local function add_up(verdicts)
  local totals = { filters = 0, fused = 0, different = 0, refused = 0, ["refused under serial"] = 0 }
  for _, verdict in ipairs(verdicts) do
    totals.filters = totals.filters + verdict.filters
    totals.fused = totals.fused + verdict.fused
    if verdict.fault then
      totals[verdict.fault] = totals[verdict.fault] + 1
    end
  end
  totals.text = ("%d chains from seed %d: %d different, %d refused, %d refused under serial; %d of %d filters fused"):format(
    COUNT,
    FIRST,
    totals.different,
    totals.refused,
    totals["refused under serial"],
    totals.fused,
    totals.filters
  )
  return totals
end

local function describe_faults(verdicts)
  local lines, scripts = {}, {}
  for _, verdict in ipairs(verdicts) do
    if verdict.fault then
      local seed = verdict.chain.seed
      table.insert(lines, ("seed %d, %s: %s\n"):format(seed, verdict.fault, verdict.reason))
      if #scripts < MOST_SCRIPTS then
        table.insert(scripts, ("\n-- This reproduces seed %d.\n%s"):format(seed, script_of(verdict.chain)))
      end
    end
  end
  return table.concat(lines) .. table.concat(scripts)
end

describe("random chains of awkward filters", function()
  it("fuse, and come out as under serial, bit for bit #slow", function()
    local verdicts = compare_all()
    local totals = add_up(verdicts)
    if ASKED then
      print(totals.text)
    end
    local faults = describe_faults(verdicts)
    assert(faults == "", totals.text .. "\n" .. faults)
    assert(
      COUNT < 100 or totals.fused >= LEAST_FUSED_SHARE * totals.filters,
      "too few fused: " .. totals.text
    )
  end)

  it("can each be run alone, by the script that a failure prints", function()
    local folder <close> = kit.folder()
    folder:write("again.lua", script_of(write_chain(FIRST)))
    local status, output, errors = folder:shell "lua5.4 again.lua"
    assert.equal(0, status, output .. errors)
    assert.matches("^the same", output)
  end)
end)
