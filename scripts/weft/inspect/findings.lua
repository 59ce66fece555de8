-- What a state's figures mean, in plain words.
local json = require "weft.base.json"
local text = require "weft.base.text"

local MOST_NAMED = 3
local NOTABLE_SHARE = 0.1
local PREEMPTED_MS = 1

---@alias weft.Say fun(about: { pass?: string, warning?: boolean }, format: string, ...: any)
---@alias weft.Finder fun(say: weft.Say, state: weft.Inspected, nominal?: weft.Inspected)

---@param ms number
---@return string
local function time(ms)
  return (ms >= 100 and "%.0f ms" or "%.3g ms"):format(ms)
end

---@param names string[]
---@return string
local function some_of(names)
  local more = #names > MOST_NAMED and (" and %d more"):format(#names - MOST_NAMED) or ""
  return '"' .. table.concat(names, '", "', 1, math.min(#names, MOST_NAMED)) .. '"' .. more
end

---@param state weft.Inspected
---@return weft.InspectedPass[] passes of the frame on show
local function timed(state)
  local passes = {}
  for _, pass in ipairs(state.passes) do
    passes[#passes + 1] = pass.span and pass.ms and pass or nil
  end
  return passes
end

---@type weft.Finder
local function changes(say, state, nominal)
  if not nominal then
    return
  end
  local running = {}
  local dropped = {}
  for _, pass in ipairs(state.passes) do
    running[pass.name] = not pass.culled
  end
  for _, pass in ipairs(nominal.passes) do
    dropped[#dropped + 1] = not (pass.culled or running[pass.name]) and pass.name or nil
  end
  local saved_ms = nominal.frame_ms - state.frame_ms
  local saved = nominal.memory.transient_bytes
    + nominal.memory.dedicated_bytes
    - state.memory.transient_bytes
    - state.memory.dedicated_bytes
  say(
    {},
    "Beside nominal, %s runs at %g%% scale and %g fps, and drops %s. It %s %s a frame, and %s %s.",
    state.name,
    100 * state.scale,
    state.fps,
    dropped[1] and some_of(dropped) or "no pass",
    saved_ms >= 0 and "saves" or "adds",
    time(math.abs(saved_ms)),
    saved >= 0 and "saves" or "adds",
    text.bytes(math.abs(saved))
  )
end

---@type weft.Finder
local function pace(say, state)
  local budget = 1000 / state.fps
  local measured = state.measured
  if measured and state.frame_ms > budget then
    say(
      { warning = true },
      "A frame takes %s, over the %s that %g fps allows.",
      time(state.frame_ms),
      time(budget),
      state.fps
    )
  end
  if measured and measured.missed + measured.uneven > 0 then
    say(
      { warning = true },
      "Pacing is uneven: of %d frames, %d came late and %d stayed for an odd time. "
        .. 'A lower rate, or fps = "auto", would be even.',
      measured.frames,
      measured.missed,
      measured.uneven
    )
  elseif measured and measured.slowest_ms > math.max(budget, 1.5 * state.frame_ms) then
    say(
      { warning = true },
      "Pacing would be uneven: the slowest frame took %s, and the median %s.",
      time(measured.slowest_ms),
      time(state.frame_ms)
    )
  end
  if measured and measured.longest_preempted_ms >= PREEMPTED_MS then
    say(
      { warning = true },
      'The submit thread was preempted for %s over %d frames. Try priorities = { submit = "high" }.',
      time(measured.preempted_ms),
      measured.frames
    )
  end
end

---@type weft.Finder
local function slowest(say, state)
  local passes = timed(state)
  local total = 0
  for _, pass in ipairs(passes) do
    total = total + pass.ms
  end
  table.sort(passes, function(a, b)
    return a.ms > b.ms
  end)
  for rank, words in ipairs { "slowest", "second slowest", "third slowest" } do
    local pass = passes[rank]
    if pass and total > 0 and (rank == 1 or pass.ms >= NOTABLE_SHARE * total) then
      say(
        { pass = pass.name },
        'The %s pass%s is "%s"%s: %s, %.0f%% of the work.',
        words,
        state.measured and "" or ", by estimate,",
        pass.name,
        pass.fuses and (", with %s fused into it"):format(some_of(pass.fuses)) or "",
        time(pass.ms),
        100 * pass.ms / total
      )
    end
  end
end

---A gap between two passes of a channel, which ended when the second's last dependency did.
---@type weft.Finder
local function idle(say, state)
  local named = {}
  local free_at = {}
  local worst = {}
  for _, pass in ipairs(timed(state)) do
    local last
    for _, name in ipairs(pass.after) do
      last = named[name] and (not last or named[name].span[2] > last.span[2]) and named[name] or last
    end
    local gap = last and free_at[pass.channel] and last.span[2] - free_at[pass.channel] or 0
    if gap > (worst[pass.channel] or { NOTABLE_SHARE * state.frame_ms })[1] then
      worst[pass.channel] = { gap, pass, last }
    end
    named[pass.name] = pass
    free_at[pass.channel] = pass.span[2]
  end
  for _, channel in ipairs { "render", "compute" } do
    local gap, pass, last = table.unpack(worst[channel] or {})
    if gap then
      say(
        { pass = pass.name },
        'The %s channel is idle for %s, while "%s" waits for "%s" on %s.',
        channel,
        time(gap),
        pass.name,
        last.name,
        last.channel
      )
    end
  end
end

---@type weft.Finder
local function contents(say, state)
  local culled = {}
  local spoiled = false
  for _, pass in ipairs(state.passes) do
    culled[#culled + 1] = pass.culled and pass.name or nil
    for _, thumbnail in ipairs(pass.thumbnails) do
      if thumbnail.non_finite > 0 and not spoiled then
        spoiled = true
        say(
          { pass = pass.name, warning = true },
          'NaNs or infinities first show after "%s", in %s of "%s".',
          pass.name,
          text.count(thumbnail.non_finite, "pixel"),
          thumbnail.name
        )
      end
    end
  end
  if culled[1] then
    say(
      { pass = culled[1] },
      "Nothing needs %s, so %s culled.",
      some_of(culled),
      culled[2] and "they are" or "it is"
    )
  end
end

---@param state weft.Inspected
---@param nominal? weft.Inspected
---@return table[]
return function(state, nominal)
  local found = json.list {}
  ---@type weft.Say
  local function say(about, format, ...)
    found[#found + 1] = { text = format:format(...), pass = about.pass, warning = about.warning }
  end
  for _, finder in ipairs { changes, contents, pace, slowest, idle } do
    finder(say, state, nominal)
  end
  return found
end
