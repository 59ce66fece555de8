-- A model, as a graph that frames it, lights it and plays its animation.
local model_files = require "weft.media.model_files"
local paths = require "weft.base.paths"

---The words that a parameter has anyway, then each name that none before it has, then each number.
---@param words string[]
---@param list { name: string }[]
---@param input? string that they come from
---@return weft.Param
local function choice_among(words, list, input)
  local choices, is_taken = {}, { [""] = true }
  local function offer(choice)
    choices[#choices + 1] = not is_taken[choice] and choice or nil
    is_taken[choice] = true
  end
  for _, word in ipairs(words) do
    offer(word)
  end
  for _, item in ipairs(list) do
    offer(item.name)
  end
  for number in ipairs(list) do
    offer(number)
  end
  return { default = words[1], choices = choices, choices_of = input }
end

---@param scene weft.Scene
---@return table<string, weft.Param>
local function params_of(scene)
  return {
    animation = choice_among({ "auto", "none" }, scene.animations, "model"),
    camera = choice_among({ "auto" }, scene.cameras, "model"),
    variant = choice_among({ "(none)", table.unpack(scene.variants) }, {}, "model"),
    background = choice_among({ "auto", "grey", "black", "white", "sky", "none" }, {}),
    lights = choice_among({ "auto", "exact", "none" }, {}),
    environment = { default = 1, min = 0, max = 4 },
    exposure = { default = 0, min = -16, max = 16 },
    tone = { default = true },
    yaw = { default = 20, min = -360, max = 360 },
    pitch = { default = 15, min = -90, max = 90 },
    turn = { default = 0, min = -360, max = 360 },
  }
end

---@param path string
---@return string[] parts with no "." or ".."
---@return integer ups how many folders it climbs before those
local function split(path)
  local parts, ups = {}, 0
  for part in path:gmatch "[^/]+" do
    if part == ".." and not table.remove(parts) then
      ups = ups + 1
    elseif part ~= "." and part ~= ".." then
      parts[#parts + 1] = part
    end
  end
  return parts, ups
end

---Lets the model's files go with the script, laid out as they are. The model lies deep enough for all that it
---names to stay within the script's folder. A file that it names by a whole path goes beside it, where g:mesh
---looks if the path is gone.
---@param script weft.import.Script
---@param model string
---@return table code for the model's own path
local function take_files(script, model)
  local folder, own = paths.folder(model), model:match "[^/]*$"
  local names, depth = {}, 1
  for index, path in ipairs(model_files.list(model)) do
    names[index] = path:sub(1, #folder) == folder and path:sub(#folder + 1) or path
    depth = math.max(depth, select(2, split(names[index])) + 1)
  end
  for _, name in ipairs(names) do
    local parts, ups = split(name:find "^/" and name:match "[^/]*$" or name)
    script:picture(("model/"):rep(depth - ups) .. table.concat(parts, "/"), name)
  end
  return script:picture(("model/"):rep(depth) .. own, own)
end

---@param script weft.import.Script
---@param file weft.import.File
return function(script, file)
  -- A model has no lines for a diagnostic to point at.
  script.origin = { file = file.path }
  script.modules = { stage = true }
  script.inputs.sky = true
  script.is_fixed = true
  script.params = params_of(model_files.read(file.path))
  script:shader "develop.glsl"
  script:fill("model.lua.in", {
    name = script.name,
    params = script.params,
    file = take_files(script, file.path),
    studio = script:shader "studio.glsl",
    backdrop = script:shader "backdrop.frag",
    shadow_vert = script:shader "shadow.vert",
    shadow_frag = script:shader "shadow.frag",
    model_vert = script:shader "model.vert",
    model_frag = script:shader "model.frag",
  })
end
