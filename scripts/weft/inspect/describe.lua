-- A build's passes and the edges between them, from its plan and what the script declared.
local handle = require "weft.declare.handle"
local json = require "weft.base.json"
local paths = require "weft.base.paths"

local MOST_NUMBERS = 16

---@class weft.InspectedPass: weft.PlanPass
---@field culled? boolean never of a fused filter, which has the channel of the pass that does its work
---@field ms? number its usual time on the GPU
---@field span? number[] when it starts and ends in the frame on show, in milliseconds
---@field source? string the line that declares it
---@field draws? integer
---@field vertices? integer of the draws that are not indirect
---@field binds { name: string, value: string }[]
---@field thumbnails table[]

---@param view weft.Resource
---@return string
local function show_view(view)
  if handle.kind(view) == "buffer" then
    return ("%s, %d bytes"):format(view, view.bytes)
  end
  ---@cast view weft.Image
  local whole = view.resource.desc
  local part = (view.mips < whole.mips and ", mip " .. view.first_mip or "")
    .. (view.layers < whole.layers and ", layer " .. view.first_layer or "")
  return ("%s%s, %s %s"):format(view, part, view.size, view.format)
end

---@param bind weft.Bind
---@return string
local function show_bind(bind)
  if not bind.numbers then
    return bind.view and show_view(bind.view) or bind.fresh and "true when fresh" or "a function of the frame"
  end
  local words = {}
  for index = 1, math.min(#bind.numbers, MOST_NUMBERS) do
    words[index] = ("%.6g"):format(bind.numbers[index])
  end
  return table.concat(words, ", ") .. (#bind.numbers > MOST_NUMBERS and ", ..." or "")
end

---@param pass weft.InspectedPass
---@param desc weft.PassRecord
local function add_facts(pass, desc)
  for _, bind in ipairs(desc.binds or {}) do
    if not bind.name:find "^weft_" then
      table.insert(pass.binds, { name = bind.name, value = show_bind(bind) })
    end
  end
  for _, draw in ipairs(desc.draws or {}) do
    pass.draws = (pass.draws or 0) + (draw.max_count or 1)
    pass.vertices = draw.vertices
        and not draw.variables
        and (pass.vertices or 0) + draw.vertices * (draw.instances or 1)
      or pass.vertices
  end
end

---@param writer weft.InspectedPass
---@param reader weft.InspectedPass
---@return string names of what passes from one to the other
local function carried(writer, reader)
  local names = {}
  for _, written in ipairs(writer.writes) do
    for _, read in ipairs(reader.reads) do
      names[#names + 1] = read == written and read or nil
    end
  end
  return table.concat(names, ", ")
end

---@alias weft.AddEdge fun(from?: weft.InspectedPass, to: weft.InspectedPass, kind: string, label: string)

---@param declared weft.PassRecord[] in written order
---@param named table<string, weft.InspectedPass>
---@param add_edge weft.AddEdge
local function add_event_edges(declared, named, add_edge)
  local signallers = {}
  for _, desc in ipairs(declared) do
    for _, event in ipairs(desc.signal or {}) do
      signallers[event.name] = signallers[event.name] or {}
      table.insert(signallers[event.name], named[desc.name])
    end
  end
  for _, desc in ipairs(declared) do
    for _, event in ipairs(desc.wait or {}) do
      local lag = event.frames_behind > 0 and (", lag %d"):format(event.frames_behind) or ""
      table.insert(named[desc.name].binds, { name = "(waits for)", value = tostring(event) .. lag })
      for _, signaller in ipairs(signallers[event.name] or {}) do
        add_edge(signaller, named[desc.name], "event", event.name .. lag)
      end
    end
  end
end

---The plan orders neither culled passes, nor the filters within a chain, nor reads of history. So those go by
---the last writer of each name.
---@param declared weft.PassRecord[]
---@param named table<string, weft.InspectedPass>
---@param add_edge weft.AddEdge
local function add_unplanned_edges(declared, named, add_edge)
  local writers = {}
  for _, desc in ipairs(declared) do
    local pass = named[desc.name]
    for _, name in ipairs(pass.reads) do
      local writer = writers[name]
      if writer and (pass.culled or writer.culled or writer.fused_into) then
        add_edge(writer, pass, "data", name)
      end
    end
    for _, name in ipairs(pass.writes) do
      writers[name] = pass
    end
  end
  for _, desc in ipairs(declared) do
    for _, name in ipairs(named[desc.name].reads) do
      add_edge(writers[name:match "^(.*)%.previous$"], named[desc.name], "previous", name)
    end
  end
end

---@param pass weft.InspectedPass
---@param named table<string, weft.InspectedPass>
---@return weft.InspectedPass[] members all whose work it does, ending with itself
local function members_of(pass, named)
  local members = {}
  for index, name in ipairs(pass.fuses or {}) do
    members[index] = named[name]
  end
  table.insert(members, pass)
  return members
end

---A chain has the dependencies of all its filters. Each is drawn at the filter that causes it.
---@param earlier weft.InspectedPass
---@param later weft.InspectedPass
---@param named table<string, weft.InspectedPass>
---@param add_edge weft.AddEdge
local function add_dependency(earlier, later, named, add_edge)
  local drawn = false
  for _, reader in ipairs(members_of(later, named)) do
    local label = carried(earlier, reader)
    if label ~= "" then
      add_edge(earlier, reader, "data", label)
      drawn = true
    end
  end
  for _, reader in ipairs(drawn and {} or members_of(earlier, named)) do
    if carried(later, reader) ~= "" then
      add_edge(reader, later, "order", "")
      drawn = true
    end
  end
  if not drawn then
    add_edge(earlier, later, "order", "")
  end
end

---@param declared weft.PassRecord[]
---@param planned weft.Plan
---@param named table<string, weft.InspectedPass>
---@return table[]
local function edges_of(declared, planned, named)
  local edges = json.list {}
  local seen = {}
  ---@type weft.AddEdge
  local function add_edge(from, to, kind, label)
    local pair = from and from.name .. "\0" .. to.name
    if from and pair and not (seen[pair .. kind] or kind == "order" and seen[pair .. "event"]) then
      seen[pair .. kind] = true
      table.insert(edges, { from = from.name, to = to.name, kind = kind, label = label })
    end
  end
  add_event_edges(declared, named, add_edge)
  for _, pass in ipairs(planned.passes) do
    for _, name in ipairs(pass.after) do
      add_dependency(named[name], named[pass.name], named, add_edge)
    end
  end
  add_unplanned_edges(declared, named, add_edge)
  return edges
end

---Fused filters stand just before the pass that does their work, and culled passes come last.
---@param planned weft.Plan
---@param named table<string, weft.InspectedPass>
---@return weft.InspectedPass[]
local function in_order(planned, named)
  local passes = json.list {}
  for _, pass in ipairs(planned.passes) do
    for _, member in ipairs(members_of(named[pass.name], named)) do
      member.channel = pass.channel
      table.insert(passes, member)
    end
  end
  for _, pass in ipairs(planned.culled) do
    passes[#passes + 1] = not pass.fused_into and pass or nil
  end
  return passes
end

---@param build weft.Build
---@param planned weft.Plan
---@return weft.Inspected
return function(build, planned)
  local named = {}
  local files = {}
  for _, list in ipairs { planned.passes, planned.culled } do
    for _, pass in ipairs(list) do
      ---@cast pass weft.InspectedPass
      local file = pass.file or ""
      files[file] = files[file] or paths.lines(pass.file)
      pass.culled = list == planned.culled and not pass.fused_into or nil
      pass.reads = pass.own_reads or pass.reads
      pass.binds = json.list {}
      pass.thumbnails = json.list {}
      pass.ms = pass.cost_ms
      pass.span = pass.start_ms and { pass.start_ms, pass.start_ms + pass.cost_ms }
      pass.source = (files[file][pass.line] or ""):match "^%s*(.*)":sub(1, 200)
      named[pass.name] = pass
    end
  end
  for _, desc in ipairs(build.passes.list) do
    add_facts(named[desc.name], desc)
  end
  return {
    passes = in_order(planned, named),
    edges = edges_of(build.passes.list, planned, named),
    resources = planned.resources,
    memory = planned.memory,
    frame_ms = planned.predicted.frame_ms,
  }
end
