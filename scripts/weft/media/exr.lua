-- What the names in and of an OpenEXR file tell.
local exr = {}

exr.compressions = { "none", "rle", "zips", "zip", "piz", "pxr24", "b44", "b44a", "dwaa", "dwab" }

-- What renderers call the layers that hold no colour, though their channels may be R, G and B.
local DATA_WORDS = {}
for word in
  ([[
    n ng nn ns normal normals p pw pref pworld position positions pos z zdepth depth mist
    motion motionvector motionvectors vector vectors velocity forward backward disparity
    uv uvw st stmap id ids index indexob indexma objectid materialid mask matte multimatte crypto cryptomatte
  ]]):gmatch "%S+"
do
  DATA_WORDS[word] = true
end

---@param path string
---@return boolean
function exr.is_name(path)
  return path:lower():find "%.exr$" ~= nil
end

---The words of a name, in lower case: "VRayZDepth" has v, ray, z and depth.
---@param name string
---@return fun(): string?
local function words_of(name)
  return name:gsub("(%l)(%u)", "%1 %2"):gsub("(%u)(%u%l)", "%1 %2"):lower():gmatch "%a+"
end

---Whether a layer holds data, which no change of colour space may touch. Its name says so by a word of its
---own, and not of the view layer that it is in.
---@param name string
---@return boolean
function exr.is_data(name)
  local own = name:gsub("%.left$", ""):gsub("%.right$", ""):match "[^.]*$"
  local words = {}
  for word in words_of(own) do
    words[#words + 1] = word
  end
  for _, word in ipairs(words) do
    -- A letter or two beside a longer word, as in "light_p", is more likely a label.
    if DATA_WORDS[word] and (#word > 2 or #words == 1 or word == "id" or word == "uv") then
      return true
    end
  end
  return DATA_WORDS[table.concat(words)] or own:find "^[NP]_" ~= nil
end

---@param window number[] the least x and y, and the most
---@return number width
---@return number height
function exr.size_of(window)
  return window[3] - window[1] + 1, window[4] - window[2] + 1
end

return exr
