-- A plan as a Graphviz graph: a box for each pass, coloured by channel, and an oval for each resource.
-- Nodes go by number, and names appear only inside quoted labels.

local text = require "weft.base.text"

local COLORS = { render = "#f9cb9c", compute = "#a4c2f4", blit = "#b6d7a8", download = "#d5a6bd" }

-- Graphviz reads HTML entities in plain labels too.
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["&"] = "&amp;" }

---@param ... string the lines of a label
---@return string
local function label(...)
  local lines = { ... }
  for index, line in ipairs(lines) do
    lines[index] = text.plain(line):gsub('["\\&]', ESCAPES)
  end
  return '"' .. table.concat(lines, "\\n") .. '"'
end

---@param lines string[]
---@param pass weft.PlanPass
---@param node string
---@param nodes table<string, string> the resources', by name
local function add_edges(lines, pass, node, nodes)
  for _, name in ipairs(pass.own_reads or pass.reads) do
    local last_frame = nodes[name:match "^(.*)%.previous$"]
    if nodes[name] then
      lines[#lines + 1] = ("  %s -> %s;"):format(nodes[name], node)
    elseif last_frame then
      lines[#lines + 1] = ('  %s -> %s [style=dashed, label="previous"];'):format(last_frame, node)
    end
  end
  for _, name in ipairs(pass.writes) do
    lines[#lines + 1] = nodes[name] and ("  %s -> %s;"):format(node, nodes[name])
  end
end

---Draws the filters that are fused away, and the images between them.
---@param lines string[]
---@param plan weft.Plan
---@param nodes table<string, string> gets those images
local function add_fused(lines, plan, nodes)
  local channels = {}
  for _, pass in ipairs(plan.passes) do
    channels[pass.name] = pass.channel
  end
  for index, pass in ipairs(plan.culled) do
    if pass.fused_into then
      local image = pass.writes[1]
      nodes[image] = "i" .. index
      lines[#lines + 1] = ("  i%d [style=dotted, label=%s];"):format(index, label(image, "never stored"))
      lines[#lines + 1] = ('  f%d [shape=box, style="filled,rounded", fillcolor="%s", label=%s];'):format(
        index,
        COLORS[channels[pass.fused_into]],
        label(pass.name, ('fused into "%s"'):format(pass.fused_into))
      )
      add_edges(lines, pass, "f" .. index, nodes)
    end
  end
end

---@param plan weft.Plan
---@return string
return function(plan)
  local lines = { "digraph {", ("  label=%s;"):format(label(plan.name)), '  node [fontname="sans-serif"];' }
  local nodes = {}
  for index, resource in ipairs(plan.resources) do
    nodes[resource.name] = "r" .. index
    lines[#lines + 1] = ("  r%d [label=%s];"):format(index, label(resource.name, text.bytes(resource.bytes)))
  end
  add_fused(lines, plan, nodes)
  for index, pass in ipairs(plan.passes) do
    lines[#lines + 1] = ('  p%d [shape=box, style=filled, fillcolor="%s", penwidth=%d, label=%s];'):format(
      index,
      COLORS[pass.channel] or "#dddddd",
      pass.critical and 2 or 1,
      label(pass.name, ("%s, batch %d, %.3f ms"):format(pass.channel, pass.batch, pass.cost_ms))
    )
    add_edges(lines, pass, "p" .. index, nodes)
  end
  for index, pass in ipairs(plan.culled) do
    if not pass.fused_into then
      local node = "  c%d [shape=box, style=dashed, fontcolor=gray40, label=%s];"
      lines[#lines + 1] = node:format(index, label(pass.name, "culled: " .. pass.reason))
    end
  end
  return table.concat(lines, "\n") .. "\n}\n"
end
