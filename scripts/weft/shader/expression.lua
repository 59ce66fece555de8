-- Evaluates a uniform's default, where some draws have to be bound to it. It may be made of literals,
-- operators and constructors. A value is a flat list of numbers.

local lpeg = require "lpeg"

local C, Cf, Cg, Ct, P, R, S, V = lpeg.C, lpeg.Cf, lpeg.Cg, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S, lpeg.V

local expression = {}

---@param holds boolean
---@return integer
local function truth(holds)
  return holds and 1 or 0
end

---@param a number
---@param b number
---@return number
local function divide(a, b)
  return math.type(a + b) == "integer" and (a - math.fmod(a, b)) // b or a / b
end

-- stylua: ignore
local BINARY = {
  ["||"] = function(a, b) return truth(a ~= 0 or b ~= 0) end,
  ["&&"] = function(a, b) return truth(a ~= 0 and b ~= 0) end,
  ["|"] = function(a, b) return a | b end,
  ["^"] = function(a, b) return a ~ b end,
  ["&"] = function(a, b) return a & b end,
  ["=="] = function(a, b) return truth(a == b) end,
  ["!="] = function(a, b) return truth(a ~= b) end,
  ["<="] = function(a, b) return truth(a <= b) end,
  [">="] = function(a, b) return truth(a >= b) end,
  ["<"] = function(a, b) return truth(a < b) end,
  [">"] = function(a, b) return truth(a > b) end,
  ["<<"] = function(a, b) return a << b end,
  [">>"] = function(a, b) return a // (1 << b) end,
  ["+"] = function(a, b) return a + b end,
  ["-"] = function(a, b) return a - b end,
  ["*"] = function(a, b) return a * b end,
  ["/"] = divide,
  ["%"] = math.fmod,
}

-- Each unary operator is a binary one with a fixed left side.
local UNARY = { ["-"] = { 0, "-" }, ["+"] = { 0, "+" }, ["!"] = { 0, "==" }, ["~"] = { -1, "^" } }

---@param left table
---@param operator string
---@param right table
---@return table
local function combine(left, operator, right)
  assert(#left == 1 or #right == 1 or #left == #right and not (operator == "*" and (left.rows or right.rows)))
  local result = { rows = left.rows or right.rows }
  for i = 1, math.max(#left, #right) do
    result[i] = BINARY[operator](left[i] or left[1], right[i] or right[1])
  end
  return result
end

---@param operator string
---@param operand table
---@return table
local function negate(operator, operand)
  return combine({ UNARY[operator][1] }, UNARY[operator][2], operand)
end

---@param values table[]
---@return table
local function flatten(values)
  local flat = {}
  for _, value in ipairs(values) do
    table.move(value, 1, #value, #flat + 1, flat)
  end
  return flat
end

-- By a type's first letter; any other is a float.
-- stylua: ignore
local CONVERSIONS = {
  i = function(x) return math.tointeger((math.modf(x))) end,
  u = function(x) return math.modf(x) & 0xffffffff end,
  b = function(x) return truth(x ~= 0) end,
  f = function(x) return x + 0.0 end,
}
local SCALARS = { float = 1, int = 1, uint = 1, bool = 1 }

---A matrix from one scalar, or from a matrix of another size.
---@param from table
---@param columns integer
---@param rows integer
---@return table
local function diagonal(from, columns, rows)
  local matrix = { rows = rows }
  for column = 0, columns - 1 do
    for row = 1, rows do
      local copied = from.rows and row <= from.rows and from[column * from.rows + row]
      matrix[#matrix + 1] = copied or (row - 1 ~= column and 0.0 or from.rows and 1.0 or from[1] + 0.0)
    end
  end
  return matrix
end

---@param name string
---@param arguments table[]
---@return table
local function construct(name, arguments)
  local columns, rows = name:match "^mat([234])x?([234]?)$"
  rows = tonumber(rows) or tonumber(columns)
  local flat = flatten(arguments)
  if columns and #arguments == 1 and (#flat == 1 or arguments[1].rows) then
    return diagonal(arguments[1], tonumber(columns) --[[@as integer]], rows --[[@as integer]])
  end
  local convert = CONVERSIONS[name:sub(1, 1)] or CONVERSIONS.f
  local value = { rows = rows }
  local count = columns and columns * rows or SCALARS[name] or tonumber(name:match "^[iub]?vec([234])$")
  for i = 1, assert(count) do
    value[i] = convert(assert(flat[#flat == 1 and 1 or i]))
  end
  return value
end

---@param digits string
---@return table
local function literal(digits)
  return { assert(digits:find "^0%d+$" and tonumber(digits, 8) or tonumber(digits)) }
end

local gap = S " \t\n\\" ^ 0
local digit = R "09"
local name = R("az", "AZ", "__") * R("az", "AZ", "__", "09") ^ 0
local decimal = (digit ^ 1 * ("." * digit ^ 0) ^ -1 + "." * digit ^ 1)
  * (S "eE" * S "+-" ^ -1 * digit ^ 1) ^ -1
local number = ("0" * S "xX" * R("09", "af", "AF") ^ 1 + decimal) / literal * S "uUfF" ^ -1
local boolean = Ct(P "true" * lpeg.Cc(1) + P "false" * lpeg.Cc(0))
local list = Ct(gap * V(1) * ("," * gap * V(1)) ^ 0 * ("," * gap) ^ -1)

local PRECEDENCE = {
  P "||",
  P "&&",
  "|" * -P "|",
  P "^",
  "&" * -P "&",
  S "=!" * "=",
  S "<>" * P "=" ^ -1,
  P "<<" + ">>",
  S "+-",
  S "*/%",
}
local rules = {}
for level, operator in ipairs(PRECEDENCE) do
  rules[level] = Cf(V(level + 1) * Cg(C(operator) * gap * V(level + 1)) ^ 0, combine)
end
rules[#rules + 1] = C(S "+-!~") * gap * V(#rules + 1) / negate
  + (
      number
      + boolean
      + "(" * gap * V(1) * ")"
      + "{" * list * "}" / flatten
      + name * gap * "[" * (1 - P "]") ^ 0 * "]" * gap * "(" * list * ")" / flatten
      + C(name) * gap * "(" * list * ")" / construct
    )
    * gap
local whole = gap * P(rules) * -1

---@param text string preprocessed
---@return number[]? value nil if it is malformed, or needs more than literals, operators and constructors
function expression.evaluate(text)
  local evaluated, value = pcall(whole.match, whole, text)
  return evaluated and value and table.move(value, 1, #value, 1, {}) or nil
end

return expression
