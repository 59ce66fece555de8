-- Where a shader is at home: the version of GLSL that it was written for. Every shader is preprocessed and
-- compiled as 4.60 for Vulkan, but it sees the predefined macros of its home.
--
-- The compiler lets no one change those macros, and as an older version it refuses what drivers of that time
-- allowed, such as ##. So the macros that differ go by aliases, which are Weft's to define.
local lexer = require "weft.shader.lexer"

---@class weft.glsl.Home
---@field version integer
---@field es boolean
---@field compatibility boolean its profile
---@field webgl boolean it has `#pragma webgl`
---@field old boolean it has words that have changed since

local home = {}

local ES_VERSIONS = { [100] = true, [300] = true, [310] = true, [320] = true }

-- Those of WebGL 1 that are part of WebGL 2.
local WEBGL_EXTENSIONS =
  { "GL_OES_standard_derivatives", "GL_EXT_shader_texture_lod", "GL_EXT_frag_depth", "GL_EXT_draw_buffers" }

local OF_PROFILES = lexer.set_of "GL_ES GL_FRAGMENT_PRECISION_HIGH GL_core_profile GL_compatibility_profile"

---@param stated string? what follows #version
---@param webgl boolean
---@return weft.glsl.Home
function home.new(stated, webgl)
  local version = math.tointeger(tonumber((stated or ""):match "^%s*(%d%d%d)")) or webgl and 300 or 460
  return {
    version = version,
    es = ES_VERSIONS[version] or false,
    compatibility = (stated or ""):find "compatibility" ~= nil,
    webgl = webgl,
    old = webgl or version < 420,
  }
end

---@param self weft.glsl.Home
---@return boolean
function home.is_browser(self)
  return self.es and self.version <= 300
end

---Equal for two homes that have the same macros.
---@param self weft.glsl.Home
---@return string directives
function home.macros(self)
  local names = {}
  names[#names + 1] = self.es and "GL_ES" or nil
  names[#names + 1] = not self.es and self.version >= 150 and "GL_core_profile" or nil
  names[#names + 1] = (self.es or self.version >= 130) and "GL_FRAGMENT_PRECISION_HIGH" or nil
  names[#names + 1] = self.compatibility and "GL_compatibility_profile" or nil
  table.move(WEBGL_EXTENSIONS, 1, self.version == 100 and #WEBGL_EXTENSIONS or 0, #names + 1, names)
  local lines = { ("#define %s %d\n"):format(lexer.alias "VERSION__", self.version) }
  for _, name in ipairs(names) do
    lines[#lines + 1] = ("#define %s 1\n"):format(lexer.alias(name))
  end
  if home.is_browser(self) or not self.es and self.version < 420 then
    lines[#lines + 1] = "#undef VULKAN\n"
  end
  return table.concat(lines)
end

---Gives those macros their aliases. A browser has none of the compiler's extensions.
---@param self weft.glsl.Home
---@param text string
---@return string
function home.adapt(self, text)
  if text:find("__VERSION__", 1, true) then
    text = text:gsub("%f[%w_]__VERSION__%f[^%w_]", lexer.alias "VERSION__")
  end
  if text:find("GL_", 1, true) then
    text = text:gsub("%f[%w_]GL_[%w_]*", function(name)
      local differs = OF_PROFILES[name] or home.is_browser(self) and not name:find "^GL_%u+_SHADER$"
      return differs and lexer.alias(name) or nil
    end)
  end
  return text
end

return home
