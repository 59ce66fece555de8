-- describe.lua BUILD FOLDER: writes the man page and the shell completions.
local build, folder = ...
package.path = ("%s/share/lua/5.4/?.lua;%s/share/lua/5.4/?/init.lua;%s"):format(build, build, package.path)
package.cpath = build .. "/lib/lua/5.4/?.so;" .. package.cpath

local cli = require "weft.cli"
local write = require("weft.core").write

local parser = cli.parser(true)

local function roff(text)
  return (("\n" .. text):gsub("\\", "\\e"):gsub("%-", "\\-"):gsub("\n([.'])", "\n\\&%1"):sub(2))
end

local page = {
  ('.TH WEFT 1 "" "Weft %s"'):format(cli.VERSION),
  ".SH NAME\nweft \\- run frame graphs, written in Lua, on the GPU",
  ".SH SYNOPSIS\n.B weft\n.I COMMAND\n[\\fIARGUMENT\\fR...]",
  ".SH COMMANDS",
}

local function describe(command, name)
  page[#page + 1] = (".SS %s\n%s"):format(name, roff(command._description))
  for _, list in ipairs { command._arguments, command._options } do
    for _, item in ipairs(list) do
      local label = table.concat(item:_get_label_lines(), " "):gsub("%s+", " ")
      page[#page + 1] = not label:find "%-%-help"
          and (".TP\n.B %s\n%s"):format(roff(label), roff(item:_get_description()))
        or nil
    end
  end
  for _, inner in ipairs(command._commands) do
    describe(inner, name .. " " .. inner._name)
  end
end

for _, command in ipairs(parser._commands) do
  describe(command, "weft " .. command._name)
end
page[#page + 1] = ".SH ENVIRONMENT"
for _, variable in ipairs {
  { "WEFT_PATH", "Folders for require and #include, after the graph's own, with colons between them." },
  { "WEFT_DEVICE", "The default --device." },
  { "WEFT_VALIDATE", "If 1, as --validate." },
  { "XDG_CACHE_HOME", "The shader cache is its folder weft." },
} do
  page[#page + 1] = (".TP\n.B %s\n%s"):format(variable[1], roff(variable[2]))
end
page[#page + 1] =
  ".SH EXIT STATUS\n0 done, 1 the graph or its files are wrong, 2 usage, 3 the device or the system failed."
page[#page + 1] = ".SH SEE ALSO\nThe manual, in share/doc/weft of the same prefix.\n"

assert(write(folder .. "/weft", parser:get_bash_complete()))
assert(write(folder .. "/_weft", parser:get_zsh_complete()))
assert(write(folder .. "/weft.fish", parser:get_fish_complete()))
assert(write(folder .. "/weft.1", table.concat(page, "\n")))
