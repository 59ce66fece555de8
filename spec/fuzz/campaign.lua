-- Feeds one target damaged inputs, and judges what it says of each.
local core = require "weft.core"
local lfs = require "lfs"
local mutate = require "spec.fuzz.mutate"

local campaign = {}

local MOST_CORPUS = 200

local CODES = {}
for _, code in ipairs(core.names.code) do
  CODES[code] = code ~= "script"
end

-- No target's input is Lua, so a script's error can only be Weft's own.
local function fault_in(problem, blamed)
  if type(problem) ~= "table" then
    return "not a diagnostic: " .. tostring(problem)
  end
  local text = ("%s:%s: [%s] %s"):format(problem.file, problem.line, problem.code, problem.message)
  if not CODES[problem.code] or problem.message:find "%.lua:%d+: " then
    return "an internal error: " .. text
  elseif problem.message:find "compiler crashed" then
    -- Nothing else is heard of a sanitizer's report in that process.
    return "a crash: " .. text
  elseif not text:find(blamed, 1, true) then
    return "the input is not blamed: " .. text
  end
end

local function write(path, bytes, stamp)
  local file = assert(io.open(path, "wb"))
  assert(file:write(bytes))
  assert(file:close())
  -- Cases come faster than the clock that tells Weft's caches of a change.
  lfs.touch(path, stamp)
end

-- Returns the fault, if any, and the gist of what was said.
local function try(target, path, folder)
  local ok, result = pcall(target.run, path, folder)
  local gist = ""
  for _, problem in ipairs(ok and (result or {}) or { result }) do
    local fault = fault_in(problem, target.blames or folder)
    if fault then
      return fault
    end
    gist = problem.severity == "warning" and gist
      or problem.message:gsub('%b""', ""):gsub("%b''", ""):gsub("%A", ""):sub(1, 40)
  end
  return nil, gist
end

-- Each input is written before it is tried, so that after a crash or a hang the file holds the culprit.
-- `more(cases)` says whether to go on, and `found(fault, path)` hears of each fault.
function campaign.run(target, folder, more, found)
  local path, corpus = folder .. "/" .. target.file, target.seeds(folder)
  local seen, cases, accepted, seeds = {}, 0, 0, #corpus
  for index, seed in ipairs(corpus) do
    write(path, seed, index)
    local fault, gist = try(target, path, folder)
    assert(gist == "", ("seed %d is refused, so it leads nowhere: %s"):format(index, fault or gist))
  end
  while more(cases) do
    -- Half the cases start from a sound seed, and half from any input that has drawn a new answer.
    local input =
      mutate(target.kind or "text", cases % 2 == 0 and table.move(corpus, 1, seeds, 1, {}) or corpus)
    cases = cases + 1
    write(path, target.mend and target.mend(input) or input, seeds + cases)
    local fault, gist = try(target, path, folder)
    if fault then
      found(fault, path)
    elseif not seen[gist] and #corpus < MOST_CORPUS then
      seen[gist], corpus[#corpus + 1] = true, input
    end
    accepted = accepted + (gist == "" and 1 or 0)
  end
  return cases, accepted
end

-- The body of a process of its own, which ends at the first fault. With no seconds it runs the target's few
-- cases.
function campaign.main(target, folder, seed, seconds)
  local ends = seconds and core.clock() + seconds
  math.randomseed(seed)
  local cases, accepted = campaign.run(target, folder, function(done)
    return ends and core.clock() < ends or not ends and done < target.cases
  end, function(fault)
    io.stderr:write(fault, "\n")
    os.exit(1, true)
  end)
  print(("%d cases, %d accepted, %.1f s of CPU"):format(cases, accepted, os.clock()))
end

return campaign
