-- The shader of a fused run.
--
-- Compilers round otherwise once they see that two expressions share a term, or that one feeds the next. So
-- every value passes from one filter to another, or to several, through an XOR with a zero of its own that
-- the compiler cannot see; each filter is then compiled as it is alone.

local filter = require "weft.declare.filter"
local handle = require "weft.declare.handle"
local inline = require "weft.shader.inline"
local params = require "weft.base.params"
local pass = require "weft.declare.pass"
local rounding = require "weft.plan.fuse.rounding"
local suggest = require "weft.base.suggest"
local text = require "weft.plan.fuse.text"

---@class weft.Combined
---@field zeros string[] declarations
---@field parts string[]
---@field calls string[]
---@field binds table[]

---@param whole weft.Combined
---@param value string
---@param kind string its type
---@return string
local function hidden(whole, value, kind)
  local zero = "weft_zero" .. #whole.zeros
  whole.zeros[#whole.zeros + 1] = ("uniform int %s;"):format(zero)
  whole.binds[#whole.binds + 1] = { name = zero, root = zero, numbers = { 0 } }
  return (kind:find "^i" and "(%s ^ %s)" or "intBitsToFloat(floatBitsToInt(%s) ^ %s)"):format(value, zero)
end

---@param whole weft.Combined
---@param desc table
---@param suffix string
---@param is_read table<integer, true> the earlier filters that have had their first reader
local function add_filter(whole, desc, suffix, is_read)
  local own = {}
  for _, name in ipairs(suggest.keys(text.SHARED)) do
    local kind = text.SHARED[name]
    if kind == "ivec2" or desc.code:find(name .. suffix, 1, true) then
      own[#own + 1] = ("%s %s%s = %s;"):format(kind, name, suffix, hidden(whole, name, kind))
    end
  end
  for _, name in ipairs(suggest.keys(desc.variables)) do
    local variable, earlier = "weft_read_" .. name .. suffix, desc.variables[name]
    local value = "weft_fused" .. earlier
    own[#own + 1] = ("vec4 %s;"):format(variable)
    table.insert(
      whole.calls,
      ("%s = %s;"):format(variable, is_read[earlier] and hidden(whole, value, "vec4") or value)
    )
    is_read[earlier] = true
  end
  whole.parts[#whole.parts + 1] = table.concat(own, " ") .. "\n" .. desc.code
  for _, bind in ipairs(desc.binds) do
    if bind.name ~= "weft_target" and not desc.variables[bind.name] then
      local copy = params.merge(bind, { root = bind.root .. suffix })
      copy.name, whole.binds[#whole.binds + 1] = copy.root .. bind.name:sub(#bind.root + 1), copy
    end
  end
end

---Gives the last of `count` filters a shader that does the work of them all.
---@param build weft.Build
---@param run weft.FusedRun
---@param count integer
return function(build, run, count)
  local whole, is_read = { zeros = {}, parts = {}, calls = {}, binds = {} }, {}
  local last, reach = run[count], run[1].reach
  local kind = (handle.scalar(last.to):match "^[ui]" or "") .. "vec4"
  for index = 1, count do
    local desc, suffix = run[index], text.SUFFIX .. index
    local call = ("shade@((vec2(weft_pixel@) + 0.5) / vec2(weft_size@))"):gsub("@", suffix)
    add_filter(whole, desc, suffix, is_read)
    reach = reach and math.max(reach, desc.reach)
    if index < count then
      local value = hidden(whole, ("vec4(%s)"):format(call), "vec4")
      table.insert(
        whole.parts,
        ("vec4 weft_round%d(vec4 c) { %s }\n"):format(index, rounding.of(build, desc.to.format))
      )
      table.insert(whole.calls, ("vec4 weft_fused%d = weft_round%d(%s);"):format(index, index, value))
      pass.note_fused(build, desc, last)
    else
      table.insert(whole.calls, ("return %s(%s);"):format(kind, call))
    end
  end
  local code = ("%s\n%s%s shade(vec2 uv) { %s }"):format(
    table.concat(whole.zeros, " "),
    table.concat(whole.parts),
    kind,
    table.concat(whole.calls, " ")
  )
  build.site:move_to(last.origin)
  filter.replace(build, last, inline.generated(code), whole.binds, reach)
end
