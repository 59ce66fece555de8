-- What each method of `g` does to a build. Every declaration comes through `perform`, the one place where its
-- mistake can be caught without ending the build.
local blit = require "weft.declare.blit"
local collector = require "weft.base.collector"
local compute = require "weft.declare.compute"
local events = require "weft.declare.events"
local expect = require "weft.base.expect"
local filter = require "weft.declare.filter"
local input = require "weft.declare.input"
local mesh = require "weft.declare.mesh"
local outlines = require "weft.declare.outlines"
local output = require "weft.declare.output"
local posed = require "weft.declare.posed"
local render = require "weft.declare.render"
local resources = require "weft.declare.resources"
local standin = require "weft.declare.standin"
local texture = require "weft.declare.texture"
local typed = require "weft.declare.typed"

local declarations = {}

---@class weft.Declaration
---@field perform fun(build: weft.Build, name: string, ...: any): any at the build's site
---@field outline weft.Outline
---@field condense? fun(options: any): any gives options that mean the same, and cost less to keep and compare
---@field full_name fun(name: any, prefix: string): string checks the name that the script has given

-- What Weft adds to a graph is named "@role:name", which no name of the user's can equal.
local OWN_MARK = ("@"):byte()

declarations.check_name = expect.that('a string that is not empty and does not begin with "@"', function(name)
  return type(name) == "string" and (name:byte() or OWN_MARK) ~= OWN_MARK and not name:find("\0", 1, true)
end)

---Those that take a name, by method.
---@type table<string, weft.Declaration>
declarations.named = {}

---@param method string
---@param declare fun(build: weft.Build, name: string, owner: string, ...): any
---@param owner? string what messages call it, if not its method and its name
---@return fun(build: weft.Build, name: string, ...): any
local function performer(method, declare, owner)
  return function(build, name, ...)
    local seen = build.scaling.witness.seen
    local ok, result = collector.attempt(declare, build, name, owner or method .. ' "' .. name .. '"', ...)
    build.scaling:overlook_reads(seen)
    if not ok then
      return standin.declare(build, method, name, ...)
    end
    return result
  end
end

---@param method string
---@param declare fun(build: weft.Build, name: string, owner: string, ...): any
---@param traits? { outline?: weft.Outline, unprefixed?: boolean, condense?: function }
local function declaration(method, declare, traits)
  local perform = performer(method, declare)
  local call, unprefixed = "g:" .. method, traits and traits.unprefixed
  local function full_name(name, prefix)
    declarations.check_name(name, "the name", call)
    return unprefixed and name or prefix .. name
  end
  local outline = traits and traits.outline or outlines.FIXED
  declarations.named[method] =
    { perform = perform, full_name = full_name, outline = outline, condense = traits and traits.condense }
end

declaration("image", resources.image, { outline = outlines.RESOURCE })
declaration("buffer", resources.buffer, { outline = outlines.RESOURCE, condense = typed.condense })
declaration("input", input.declare, { unprefixed = true, outline = outlines.INPUT })
declaration("output", output.declare)
declaration("readback", output.readback, { outline = outlines.READBACK })
declaration("event", events.declare)
declaration("filter", texture.sampling(filter.declare), { outline = outlines.DISPATCH })
declaration("compute", texture.sampling(compute.declare), { outline = outlines.DISPATCH })
declaration("render", texture.sampling(render.declare), { outline = outlines.RENDER })
declaration("blit", blit.declare, { outline = outlines.TRANSFER })
declaration("mesh", mesh.declare, { unprefixed = true })
declaration("load", require "weft.declare.load", { outline = outlines.TRANSFER })
declaration("texture", texture.declare, { unprefixed = true })

---`input:at`, under the name of its input.
---@type weft.Declaration
declarations.at = {
  outline = outlines.FIXED,
  full_name = expect.anything,
  perform = performer("input", input.at, "input:at"),
}

---`mesh:pose`, under the name of its mesh.
---@type weft.Declaration
declarations.pose = {
  outline = outlines.POSE,
  full_name = expect.anything,
  perform = performer("pose", posed.declare, "mesh:pose"),
}

---A warning's code stands for its name.
---@type weft.Declaration
declarations.warning = {
  outline = outlines.FIXED,
  full_name = expect.anything,
  perform = function(build, code, message)
    build:warn(code, "%s", message)
  end,
}

---Of a camera, only the way that its depth runs is part of the graph. This has a follower compare that.
---@type weft.Declaration
declarations.camera = { outline = outlines.FIXED, full_name = expect.anything, perform = function() end }

return declarations
