-- Every shader is compiled as GLSL 4.60. This keeps the words of an older `#version` working.

-- Each version, with the macros that a shader written before it needs.
local CHANGES = {
  { 400, "#define sample weft_sample\n#define patch weft_patch\n#define precise weft_precise\n" },
  { 420, "#define texture2D texture\n#define texture3D texture\n#define textureCube texture\n" },
  { 420, "#define texture2DLod textureLod\n#define texture2DProj textureProj\n" },
  { 420, "#define textureCubeLod textureLod\n#define attribute in\n" },
}

---@param version integer?
---@param stage string
---@param text string the shader
---@return string prelude
local function legacy(version, stage, text)
  if not version or version >= 420 then
    return ""
  end
  local lines = { stage == "vertex" and "#define varying out\n" or "#define varying in\n" }
  for _, change in ipairs(CHANGES) do
    lines[#lines + 1] = version < change[1] and change[2] or nil
  end
  if stage == "fragment" and text:find("gl_FragColor", 1, true) then
    lines[#lines + 1] = "out vec4 weft_frag_color;\n#define gl_FragColor weft_frag_color\n"
  end
  return table.concat(lines)
end

return legacy
