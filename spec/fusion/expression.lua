-- Writes a random vec4 expression, as a template. The leaves are few, so that neighbouring filters have
-- subexpressions in common, which a driver would like to share, regroup or fold.
local random = require "spec.fusion.random"

local LEAVES = {
  "$c",
  "$c",
  "$c.yzwx",
  "$c.xxzz",
  "$READ",
  "$READ.wzyx",
  "$uv.xyxy",
  "vec4($uv.x * $uv.y + 0.3)",
  "vec4(weft_pixel, weft_size)",
  "vec4(weft_time * 1.1)",
  "vec4(1.1)",
  "vec4(0, 1, -1, 2)",
  "vec4($N)",
}

-- Each @ is an operand.
local FORMS = {
  "(@ + @)",
  "(@ - @)",
  "(@ * @)",
  "(@ * @ + @)",
  "(@ * 0.3)",
  "(@ / (abs(@) + 0.5))",
  "(-@)",
  "(1.0 - @)",
  "fma(@, @, @)",
  "vec4(dot(@, @))",
  "vec4(length(@))",
  "normalize(@ + 0.01)",
  "vec4(cross(@.xyz, @.zxw), 1)",
  "(mat4(@, $c, vec4(0.3), $uv.yxyx) * @)",
  "(@ * mat4(0.7))",
  "vec4(mat2(@) * mat2(@))",
  "mix(@, @, 0.3)",
  "mix(@, @, fract(@))",
  "mix(@, @, lessThan(@, vec4(0.5)))",
  "(!(@.x >= 0.5) ? @ : @)",
  "vec4(notEqual(@, @))",
  "pow(abs(@) + 0.1, vec4(2.2))",
  "pow(clamp(@, -1.5, 1.5), vec4(1, 2, 3, 4))",
  "pow(abs(@) + 0.1, floor(clamp(4.0 * @, 0.0, 4.0)))",
  "smoothstep(0.1, 0.9, @)",
  "step(0.5, @)",
  "min(@, @)",
  "max(@, 0.0)",
  "clamp(@, 0.0, 1.0)",
  "mod(@, 0.7)",
  "floor(@ * 7.0)",
  "sign(@)",
  "sin(@)",
  "exp2(-abs(@))",
  "log(abs(@) + 1.0)",
  "inversesqrt(abs(@) + 0.25)",
  "atan(@, abs(@) + 0.1)",
}

local function expression(depth)
  if depth == 0 or random.chance(0.2) then
    return random.pick(LEAVES)
  end
  return (random.pick(FORMS):gsub("@", function()
    return expression(depth - 1)
  end))
end

return expression
