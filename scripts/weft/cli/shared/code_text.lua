-- What the driver's compiler has made of each pass, for people to read.

local text = require "weft.base.text"

local code_text = {}

code_text.UNTOLD = "This driver does not tell what its compiler made: registers, spills or occupancy\n"

---The figures that the driver has told, in a few words.
---@param code? weft.PassCode
---@return string
function code_text.brief(code)
  local parts = {}
  if not code then
    return ""
  end
  parts[#parts + 1] = code.registers and text.count(code.registers, "register")
  parts[#parts + 1] = code.spills and text.count(code.spills, "spill")
  parts[#parts + 1] = code.scratch_bytes and text.bytes(code.scratch_bytes) .. " of scratch"
  parts[#parts + 1] = code.occupancy
    and ("occupancy %s%g"):format(code.occupancy_estimated and "at most " or "", code.occupancy)
  return table.concat(parts, ", ")
end

---A line for each pass that has a shader.
---@param stats weft.Stats
---@return string
function code_text.passes(stats)
  local rows = {}
  local shaded = false
  for _, pass in ipairs(stats.passes) do
    local brief = code_text.brief(pass.code)
    shaded = shaded or pass.code ~= nil
    rows[#rows + 1] = brief ~= "" and { "  " .. pass.name, brief } or nil
  end
  if rows[1] then
    return text.columns("ll", rows)
  end
  return shaded and "This driver's figures for each pass have names that Weft does not know; see the JSON\n"
    or code_text.UNTOLD
end

return code_text
