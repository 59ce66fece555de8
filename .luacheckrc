-- Specs hold one-line shaders and scripts, so their lines may be longer.
std = "lua54"
max_line_length = 110
self = false

files["scripts/types"] = { unused = false, unused_args = false }
files["spec"] = { std = "+busted", max_line_length = 140 }
files["**/*_spec.lua"] = { std = "+busted", max_line_length = 140 }
