-- "Did you mean" for names that are not known.
local suggest = {}

local MOST_LISTED = 50
local LONGEST_COMPARED = 64

---Edits between two words, counting a swap of neighbours as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local rows = {}
  for i = 0, #a do
    local row = { [0] = i }
    rows[i] = row
    for j = 1, #b do
      local kept = i == 0 and j or rows[i - 1][j - 1] + (a:byte(i) == b:byte(j) and 0 or 1)
      row[j] = i == 0 and j or math.min(kept, rows[i - 1][j] + 1, row[j - 1] + 1)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
      end
    end
  end
  return rows[#a][#b]
end

---@param a any
---@param b any
---@return boolean
local function by_text(a, b)
  return tostring(a) < tostring(b)
end

---A table's keys, in an order that does not change from run to run.
---@param map table
---@return any[]
function suggest.keys(map)
  local keys = {}
  local are_strings = true
  for key in next, map do
    keys[#keys + 1] = key
    are_strings = are_strings and type(key) == "string"
  end
  table.sort(keys, not are_strings and by_text or nil)
  return keys
end

---The known word that an unknown one was probably meant for.
---@param word any
---@param known any[]
---@return string?
function suggest.nearest(word, known)
  word = tostring(word):lower():sub(1, LONGEST_COMPARED)
  local best
  local least = (#word + 1) // 3 + 1
  for _, candidate in ipairs(known) do
    local edits = distance(word, tostring(candidate):lower():sub(1, LONGEST_COMPARED))
    if edits < least and type(candidate) == "string" then
      best = candidate
      least = edits
    end
  end
  return best
end

---The remedy for an unknown word: its nearest neighbour, or else all the known ones.
---@param word any
---@param known any[]
---@return string
function suggest.remedy(word, known)
  local best = suggest.nearest(word, known)
  local listed = {}
  for index, candidate in ipairs(known) do
    listed[index] = tostring(candidate)
  end
  if best then
    return ('did you mean "%s"?'):format(best)
  elseif #known == 0 then
    return "there are none"
  end
  local rest = #known > MOST_LISTED and ", ..." or ""
  return "choose from " .. table.concat(listed, ", ", 1, math.min(#known, MOST_LISTED)) .. rest
end

return suggest
