-- What is known of an image because it is an input that no pass has changed.
local params = require "weft.base.params"

local untouched = {}

---The file's own values, if the image is such an input.
---@param image weft.Image
---@return weft.Stored?
function untouched.stored(image)
  local stored = image.first_mip == 0 and not image.is_previous and image.resource.stored or nil
  if stored and stored.image and image.first_layer > 0 then
    return params.merge(stored, { image = stored.image:layer(image.first_layer) })
  end
  return stored
end

---The same, unless the file is a video.
---@param image weft.Image
---@return weft.Stored?
function untouched.picture(image)
  local stored = untouched.stored(image)
  return stored and stored.image and stored or nil
end

---What the run's option `size` has made an image from, or else the image.
---@param image weft.Image
---@return weft.Image
function untouched.original(image)
  return image.resource.proxy_of or image
end

---The convention of an input's image, if its file has alpha.
---@param stored? weft.Stored
---@return string?
function untouched.alpha(stored)
  local own = stored and (stored.file_alpha or stored.info and stored.info[4][3] > 0 and "straight")
  return own and (assert(stored).alpha or own) or nil
end

return untouched
