local caller = require "weft.base.caller"
local color = require "weft.media.color"
local diagnostic = require "weft.base.diagnostic"
local effect = require "weft.fx.effect"
local expect = require "weft.base.expect"
local paths = require "weft.base.paths"
local shader_of = require "weft.fx.ocio_shader"
local transforms = require "weft.media.ocio"
local untouched = require "weft.media.untouched"

local OWNER = "fx.ocio"

local check_text = expect.that("a string", function(value)
  return type(value) == "string" and not value:find("\0", 1, true)
end)

local check_texts = expect.list_of(check_text)

---@type weft.Check
local function check_looks(value, key, owner)
  return table.concat(check_texts(value, key, owner), ",")
end

---Shots and corrections are often numbered.
---@type weft.Check
local function check_label(value, key, owner)
  local whole = type(value) == "number" and math.tointeger(value)
  return whole and tostring(whole) or check_text(value, key, owner)
end

---@type weft.Check
local function check_context(value, key, owner)
  local context = {}
  for name, given in pairs(expect.table(value, key, owner)) do
    check_text(name, "each key of " .. key, owner)
    context[name] = check_label(given, key .. "." .. name, owner)
  end
  return context
end

-- Each key, and those that make no sense beside it.
local RIVALS = {
  { "file", { "from", "to", "display", "view", "looks" } },
  { "to", { "display", "view" } },
  { "from", { "id", "interpolation" } },
}

---@param options table
local function check_together(options)
  if not (options.file or options.from) then
    diagnostic.raise("bad-value", '%s needs the key "from", or "file"', OWNER)
  end
  for _, row in ipairs(RIVALS) do
    for _, rival in ipairs(options[row[1]] and row[2] or {}) do
      if options[rival] then
        diagnostic.raise("bad-value", '%s cannot take "%s" together with "%s"', OWNER, rival, row[1])
      end
    end
  end
end

---A file is read with no config unless one is given, since a config of version 1 changes what a CDL does.
---@param options table
---@param script? string
---@return string?
local function config_of(options, script)
  if options.config then
    return transforms.is_built_in(options.config) and options.config or paths.beside(options.config, script)
  elseif options.file then
    return nil
  end
  local config = os.getenv "OCIO" or ""
  if config == "" then
    diagnostic.raise("missing-file", '%s has no config; give it the key "config", or set $OCIO', OWNER)
  end
  return config
end

---@param options table
---@return weft.ocio.Request
local function request_of(options)
  local script = caller.user().file
  return {
    config = config_of(options, script),
    from = options.from,
    to = options.to,
    display = options.display,
    view = options.view,
    looks = options.looks,
    file = options.file,
    folder = options.file and paths.folder(script),
    id = options.id,
    interpolation = options.interpolation,
    inverse = options.inverse,
    context = options.context,
  }
end

---@param g weft.Builder
---@param log string
local function pass_on_warnings(g, log)
  local seen = {}
  for warning in log:gmatch "%[OpenColorIO Warning%]: *([^\n]+)" do
    if not seen[warning] then
      seen[warning] = true
      g:warn("bad-file", ("%s: %s"):format(OWNER, warning))
    end
  end
end

-- In the names of linear spaces whose primaries are not Rec. 709's.
local OTHER_GAMUTS = { "aces", "ap0", "ap1", "2020", "p3", "xyz" }

---@param name string
---@return boolean
local function names_other_gamut(name)
  for _, word in ipairs(name:find "709" and {} or OTHER_GAMUTS) do
    if name:lower():find(word, 1, true) then
      return true
    end
  end
  return false
end

---An input that Weft has converted is linear Rec. 709, whatever its file was.
---@param g weft.Builder
---@param image weft.Image
---@param program weft.ocio.Program
---@param options table
local function warn_of_decoding(g, image, program, options)
  local space = (untouched.stored(image) or {}).space or color.spaces.raw
  local source = not options.inverse and options.from or options.inverse and options.to or ""
  if
    program.takes_codes and (space.decode or space.primaries)
    or space.primaries and names_other_gamut(source)
  then
    local message = '%s: %s has been converted to linear Rec. 709 already; give the input space = "raw"'
    g:warn("bad-value", message:format(OWNER, image))
  end
end

---Applies a transform of OpenColorIO: between a config's spaces, to a display's view, or from a file.
---@type fun(g: weft.Builder, image: weft.Image, options: table): weft.Image
local ocio = effect.new("ocio", {
  settings = {
    config = { check = expect.path },
    from = { check = check_text },
    to = { check = check_text },
    display = { check = check_text },
    view = { check = check_text },
    looks = { check = check_looks },
    context = { check = check_context },
    file = { check = expect.path },
    id = { check = check_label },
    interpolation = { check = expect.one_of { "tetrahedral", "linear" } },
    inverse = { check = expect.boolean },
    alpha = { check = color.check_alpha },
    format = effect.choice("rgba32f", "rgba16f"),
  },
  check = check_together,
  body = function(g, options, image)
    local program = transforms.program(request_of(options), OWNER)
    local shader = shader_of(program)
    pass_on_warnings(g, program.log)
    warn_of_decoding(g, image, program, options)
    local result = effect.filter(g, "apply", shader.source, image, {
      format = options.format,
      reach = 0,
      defines = { PREMULTIPLIED = options.alpha == "premultiplied" },
      bind = { tables = shader.tables and g:image("tables", shader.tables) },
    })
    result.resource.desc.has_curve = program.gives_codes
    return effect.tone_mapped(result)
  end,
})

return ocio
