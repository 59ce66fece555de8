-- The equations of an ISF pass's WIDTH and HEIGHT.
local Script = require "weft.import.script"
local lpeg = require "lpeg"

local C, Cf, Cg, Ct, P, R, S, V = lpeg.C, lpeg.Cf, lpeg.Cg, lpeg.Ct, lpeg.P, lpeg.R, lpeg.S, lpeg.V
local code = Script.code

local OPERATORS = { ["+"] = "(%s + %s)", ["-"] = "(%s - %s)", ["*"] = "(%s * %s)", ["/"] = "(%s / %s)" }
OPERATORS["%"] = "math.fmod(%s + 0.0, %s)"
OPERATORS["^"] = "((%s) ^ %s)"
OPERATORS["**"] = OPERATORS["^"]

local UNARY =
  { round = "math.floor(%s + 0.5)", log = "math.log(%s, 10)", log2 = "math.log(%s, 2)", ln = "math.log(%s)" }
for name in ("floor ceil abs sqrt exp sin cos tan"):gmatch "%a+" do
  UNARY[name] = "math." .. name .. "(%s)"
end
local FOLDED =
  { min = "math.min(%s, %s)", max = "math.max(%s, %s)", pow = OPERATORS["^"], mod = OPERATORS["%"] }

local space, digits = S " \t\n" ^ 0, R "09" ^ 1
local word = C((R("az", "AZ") + "_") * (R("az", "AZ", "09") + "_") ^ 0) * space
local number = (digits * ("." * digits ^ -1) ^ -1 + "." * digits)
  * (S "eE" * S "+-" ^ -1 * digits) ^ -1
  / tonumber

---@param operand any
---@param operators any
---@return any
local function chain(operand, operators)
  return Cf(operand * Cg(C(operators) * space * operand) ^ 0, function(left, operator, right)
    return code(OPERATORS[operator], left, right)
  end)
end

---@param script weft.import.Script
---@param name string
---@param arguments table[]
---@return table
local function call(script, name, arguments)
  local form = (arguments[2] and FOLDED or UNARY)[name:lower()]
  local result = arguments[1]
  if not form then
    script:fail("unsupported", "a size cannot use %s() with %d arguments", name, #arguments)
  end
  for index = math.min(#arguments, 2), #arguments do
    result = code(form, result, arguments[index])
  end
  return result
end

---@param script weft.import.Script
---@param name string
---@return table
local function variable(script, name)
  local kind = script.params[name] and type(script.params[name].default)
  if kind == "number" or kind == "boolean" then
    return code(kind == "number" and "%s" or "(%s and 1 or 0)", Script.field("p", name))
  elseif name:lower() == "width" or name:lower() == "height" then
    return Script.field("size", name:lower())
  end
  return script:fail(
    "bad-file",
    "a size uses $%s, which is neither WIDTH, HEIGHT nor a number of INPUTS",
    name
  )
end

local EQUATION = P {
  space * V "sum" * -1,
  sum = chain(V "product", S "+-"),
  product = chain(V "signed", S "*/%"),
  signed = "-" * space * V "signed" / function(operand)
    return code("(0 - %s)", operand)
  end + P "+" ^ -1 * space * chain(V "atom", P "**" + "^"),
  atom = number * space + "(" * space * V "sum" * ")" * space + lpeg.Carg(1) * word * "(" * space * Ct(
    V "sum" * ("," * space * V "sum") ^ 0
  ) * ")" * space / call + lpeg.Carg(1) * P "$" ^ -1 * word / variable,
}

---@param script weft.import.Script
---@param equation any
---@return any value for the script
return function(script, equation)
  local text = tostring(equation)
  if #text > 1000 or select(2, text:gsub("[(-]", "")) > 30 then
    script:fail("limit", "this size's equation is too long")
  end
  return EQUATION:match(text, 1, script)
    or script:fail("bad-file", 'cannot read "%s" as the equation of a size', text)
end
