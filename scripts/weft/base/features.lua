-- What a device has, or a graph needs.
local list = require("weft.base.json").list

local features = {}

---A product of cooperative matrices, result = a * b + c, where `a` is m by k and `b` is k by n.
---@class weft.MatrixShape
---@field m integer
---@field n integer
---@field k integer
---@field a string what it is made of, such as "float16"
---@field b string
---@field c string
---@field result string
---@field nv boolean in NVIDIA's form, and not the KHR one
---@field saturates boolean

---@class weft.Features
---@field features string[] by Vulkan's names
---@field shared_bytes integer the most in one workgroup
---@field workgroup_threads integer likewise
---@field subgroup_sizes integer[]
---@field matrix_shapes weft.MatrixShape[]

local LISTS = { "features", "subgroup_sizes", "matrix_shapes" }

---Sorts the names of what weft.core has given, and marks its lists for JSON.
---@param given weft.Features
---@return weft.Features
function features.tidy(given)
  table.sort(given.features)
  table.sort(given.subgroup_sizes)
  for _, key in ipairs(LISTS) do
    list(given[key])
  end
  return given
end

---@return weft.Features
function features.none()
  return features.tidy {
    features = {},
    shared_bytes = 0,
    workgroup_threads = 0,
    subgroup_sizes = {},
    matrix_shapes = {},
  }
end

---@param shape weft.MatrixShape
---@return string
function features.name_shape(shape)
  local sizes = ("%dx%dx%d"):format(shape.m, shape.n, shape.k)
  local remarks = (shape.saturates and ", saturating" or "") .. (shape.nv and " (NV)" or "")
  return ("%s: %s * %s + %s = %s%s"):format(sizes, shape.a, shape.b, shape.c, shape.result, remarks)
end

---@param items any[]
---@param more any[]
---@param name_of fun(item: any): string
local function unite(items, more, name_of)
  local known = {}
  for _, item in ipairs(items) do
    known[name_of(item)] = true
  end
  for _, item in ipairs(more) do
    items[#items + 1] = not known[name_of(item)] and item or nil
  end
end

---Makes `total` enough for `more` too.
---@param total weft.Features
---@param more weft.Features
function features.add(total, more)
  unite(total.features, more.features, tostring)
  unite(total.subgroup_sizes, more.subgroup_sizes, tostring)
  unite(total.matrix_shapes, more.matrix_shapes, features.name_shape)
  total.shared_bytes = math.max(total.shared_bytes, more.shared_bytes)
  total.workgroup_threads = math.max(total.workgroup_threads, more.workgroup_threads)
  features.tidy(total)
end

return features
