-- run:capture. By the end of a frame a transient's memory belongs to others, so unless the run was asked to
-- keep it, a second run replays the frames that lead up to it.
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local params = require "weft.base.params"
local pixels = require "weft.media.pixels"
local suggest = require "weft.base.suggest"

local capture = {}

local MOST_STRETCHES = 10000

---Frames in a row with the same settings.
---@class weft.Stretch
---@field settings weft.Settings
---@field index integer of the first
---@field count integer
---@field headroom number

---Notes the frames just submitted. Until some frame carries state, only the last matters.
---@param driver weft.Driver
---@param count integer
function capture.note(driver, count)
  local past, settings, index = driver.past, driver.build.settings, driver.index - count
  local last = past[#past]
  if driver.live then
    return
  elseif not driver.stateful then
    past[1] = { settings = settings, index = driver.index - 1, count = 1, headroom = driver.headroom }
  elseif
    last
    and last.settings == settings
    and last.headroom == driver.headroom
    and last.index + last.count == index
  then
    last.count = last.count + count
  elseif #past <= MOST_STRETCHES then
    past[#past + 1] = { settings = settings, index = index, count = count, headroom = driver.headroom }
  end
end

---@param settings weft.Settings
---@param name string
---@return weft.Settings
local function with_capture(settings, name)
  return params.merge(settings, { captures = params.merge({ [name] = true }, settings.captures) })
end

---@param settings weft.Settings
---@return weft.Settings
local function untraced(settings)
  settings = params.merge(settings)
  settings.trace = nil
  return settings
end

---@param driver weft.Driver
---@param name string
---@return any
local function read(driver, name)
  return pixels.wrap((diagnostic.check(driver:open():output(driver.shown.outputs.captures[name].id))))
end

---@param driver weft.Driver
---@param name string
---@return any
local function replay(driver, name)
  local past = driver.past
  if #past > MOST_STRETCHES then
    local message = "the run has changed over %d times, too many to replay; list it in the option `captures`"
    diagnostic.raise("limit", message, MOST_STRETCHES)
  end
  local twin <close> = driver.new(driver.graph, untraced(past[1].settings), true)
  for number, stretch in ipairs(past) do
    twin.wanted = untraced(number == #past and with_capture(stretch.settings, name) or stretch.settings)
    twin:refresh()
    twin:open_gates()
    twin.headroom = stretch.headroom
    twin:seek(stretch.index)
    twin:advance(stretch.count - 1, {})
    twin:submit { outputs = true }
  end
  twin:finish()
  return read(twin, name)
end

---@param driver weft.Driver
---@param name string
---@return any
function capture.read(driver, name)
  driver:finish()
  local shown = driver.shown
  if not shown then
    return diagnostic.raise(
      "bad-value",
      "no frame has run, so there is nothing to capture; call run:step() first"
    )
  elseif not shown.resources.named[name] then
    local remedy = suggest.remedy(name, suggest.keys(shown.resources.named))
    diagnostic.raise("bad-value", "the graph has no resource %s; %s", expect.show(name), remedy)
  elseif shown.outputs.captures[name] then
    return read(driver, name)
  elseif driver.live then
    diagnostic.raise("bad-value", 'a paced run cannot be replayed; list "%s" in the option `captures`', name)
  end
  -- A resource that was wanted once may be wanted again, and then it needs no replay.
  driver.wanted = with_capture(driver.wanted, name)
  return replay(driver, name)
end

return capture
