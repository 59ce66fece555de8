-- run:capture. By the end of a frame a transient's memory belongs to others, so unless the run was asked to
-- keep it, a second run replays the frames that lead up to it.
local Driver = require "weft.run.driver"
local diagnostic = require "weft.base.diagnostic"
local expect = require "weft.base.expect"
local params = require "weft.base.params"
local past = require "weft.run.past"
local suggest = require "weft.base.suggest"

local capture = {}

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
local function replay(driver, name)
  local entries = driver.frames.past
  if #entries > past.MOST_ENTRIES then
    local message = "the run has changed over %d times, too many to replay; list it in the option `captures`"
    diagnostic.raise("limit", message, past.MOST_ENTRIES)
  end
  local second <close> = Driver.new(driver.graph, untraced(entries[1].settings), true)
  for number, entry in ipairs(entries) do
    second:want(untraced(number == #entries and with_capture(entry.settings, name) or entry.settings))
    second:refresh()
    second:signal_all()
    second.controls.headroom = entry.headroom
    second.frames:seek(entry.index)
    second.frames:advance(entry.count - 1, {})
    second.frames:submit { outputs = true }
  end
  second.frames:finish()
  return second:read(second.build.outputs.captures[name])
end

---@param driver weft.Driver
---@param name string
---@return any
function capture.read(driver, name)
  driver.frames:finish()
  local shown = driver.frames.shown
  if not shown then
    return diagnostic.raise(
      "bad-value",
      "no frame has run, so there is nothing to capture; call run:step() first"
    )
  elseif not shown.resources.named[name] then
    local remedy = suggest.remedy(name, suggest.keys(shown.resources.named))
    diagnostic.raise("bad-value", "the graph has no resource %s; %s", expect.show(name), remedy)
  elseif shown.outputs.captures[name] then
    return driver:read(shown.outputs.captures[name])
  elseif driver.live then
    diagnostic.raise("bad-value", 'a paced run cannot be replayed; list "%s" in the option `captures`', name)
  end
  -- A resource that was wanted once may be wanted again, and then it needs no replay.
  driver:want(with_capture(driver.wanted, name))
  return replay(driver, name)
end

return capture
