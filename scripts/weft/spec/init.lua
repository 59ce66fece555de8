-- Adds Weft's assertions to luassert. Each has a negation: `assert.is_not.culled(plan, "blur")`.
local locale = require "weft.base.locale"
local luassert = require "luassert"
local say = require "say"

---Returns whether it holds, and what to say of that.
---@alias weft.Assertion fun(negated: boolean, ...): boolean, string

say:set("assertion.weft", "%s")

for _, module in ipairs { "graphs", "plans", "images", "pace" } do
  for name, assertion in pairs(require("weft.spec." .. module)) do
    local neutral = locale.neutral(assertion)
    luassert:register("assertion", name, function(state, arguments)
      local ok, holds, message = pcall(neutral, not state.mod, table.unpack(arguments, 1, arguments.n))
      if not ok then
        error(tostring(holds), 0)
      end
      -- luassert words a failure from the arguments, so the message takes their place.
      arguments[1] = message
      arguments.n = 1
      arguments.nofmt = { true }
      return holds
    end, "assertion.weft", "assertion.weft")
  end
end

return luassert
