-- `weft import`: another player's shader or a model, as a folder with a graph.

local folder = require "weft.cli.shared.folder"
local scripts = require "weft.base.scripts"
local translate = require "weft.import.translate"

local import = {}

---@param parser table
function import.configure(parser)
  parser:argument("file", "A model, an ISF or Shadertoy file, or mpv hooks."):argname("FILE"):args "+"
  parser:option("--out -o", "The folder to write."):argname("DIR"):count(1)
end

---@param args table
function import.main(args)
  local script = translate(scripts.check_files(args.file, "the file", "weft import"))
  script:run()
  local word = folder.write(args.out, script:files())
  print(("Made %s. Next:\n  weft run %s --out picture.png"):format(args.out, word))
end

return import
