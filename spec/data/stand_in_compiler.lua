-- Stands in for dxc or slangc, by the name that it is called by. It accepts only those flags of that program's
-- manual which Weft is known to pass, and has glslangValidator do the work. Each call adds a line to `calls`,
-- beside it. If `answer` is there too, it prints that and fails, with @N for the name of the N-th file.
local folder, name = arg[0]:match "^(.*/)(.*)$"

local MANUALS = {
  dxc = {
    switches = "-spirv -fspv-target-env=vulkan1.2 -enable-16bit-types -fvk-use-dx-position-w",
    options = { ["-T"] = "stage", ["-E"] = "entry", ["-Fo"] = "output" },
    stages = { cs_6_6 = "comp", vs_6_6 = "vert", ps_6_6 = "frag", as_6_6 = "task", ms_6_6 = "mesh" },
  },
  slangc = {
    switches = "-matrix-layout-column-major -fvk-use-dx-position-w",
    options = {
      ["-stage"] = "stage",
      ["-entry"] = "entry",
      ["-o"] = "output",
      ["-target"] = "target",
      ["-profile"] = "profile",
    },
    stages = { compute = "comp", vertex = "vert", fragment = "frag", amplification = "task", mesh = "mesh" },
  },
}

local function read(path)
  local file <close> = io.open(path, "rb")
  return file and file:read "a"
end

local function write(path, mode, text)
  local file <close> = assert(io.open(path, mode))
  file:write(text)
end

local function quote(text)
  return "'" .. text:gsub("'", [['\'']]) .. "'"
end

local manual, given, defines = MANUALS[name], {}, {}
local at = 1
while arg[at] do
  local word = arg[at]
  if manual.options[word] then
    at = at + 1
    given[manual.options[word]] = arg[at]
  elseif word:find "^%-D." then
    defines[#defines + 1] = quote(word)
  elseif word:find "^%-" then
    given[word] = assert((" " .. manual.switches .. " "):find(" " .. word .. " ", 1, true), word)
  else
    given.input = assert(not given.input and word)
  end
  at = at + 1
end
assert(given["-spirv"] or given.target == "spirv")
write(folder .. "calls", "a", name .. " " .. table.concat(arg, " ") .. "\n")

local ending = given.input:match "%.%a+$"
local answer = not given["-enable-16bit-types"] and read(folder .. "answer")
if answer then
  io.stderr:write((answer:gsub("@(%d)", "weft-%1" .. ending)))
  os.exit(1)
end
for file in require("lfs").dir "." do
  local text = file:find "^%a" and read(file)
  if text and name == "slangc" then
    write(file, "wb", (text:gsub('import (%b"");', "#include %1"):gsub('%[shader%("%a+"%)%]', "")))
  end
end
local command = "glslangValidator -V -D -I. -S %s -e %s --source-entrypoint %s %s %s -o %s"
os.exit(
  os.execute(
    command:format(
      manual.stages[given.stage],
      name == "dxc" and given.entry or "main",
      given.entry,
      table.concat(defines, " "),
      given.input,
      given.output
    )
  ) or 1
)
