---@meta weft.window
-- The types of the C module weft.window, which bindings/window defines: the process's one window, and the
-- widgets of its panel. spec/lua_types_spec.lua holds this file to the module.

---@class weft.window
local window = {}

---@class weft.window.Handles
---@field x11_display lightuserdata
---@field x11_window number
---@field refresh number

---The names of the keys just pressed are its list.
---@class weft.window.Input
---@field [integer] string
---@field width number
---@field height number
---@field x number
---@field y number
---@field left number 1 while that button is down
---@field right number
---@field wheel number
---@field held table<integer, true> by a browser's key codes
---@field closed boolean

---It is shrunk, in proportion, to fit the monitor.
---@param title string
---@param width integer
---@param height integer
---@return weft.window.Handles?
---@return string? reason
function window.open(title, width, height) end

---@return weft.window.Input
function window.poll() end

function window.close() end

---Starts Dear ImGui, and returns its atlas.
---@return integer width
---@return integer height
---@return string pixels r8
function window.font() end

---Begins a frame of widgets.
---@param width number
---@param height number
---@param x number
---@param y number
---@param down number
---@param wheel number
---@return boolean captured whether the mouse is the panel's
function window.start(width, height, x, y, down, wheel) end

---@param name string
---@param y number from the top, or if negative the bottom
---@param width number
---@param fn function adds the widgets
function window.box(name, y, width, fn) end

---@param words string
---@param alarming? boolean
function window.text(words, alarming) end

---@param label string
---@param value number
---@param min? number
---@param max? number
---@param format string
---@return number? changed
function window.slider(label, value, min, max, format) end

---@param label string
---@param value boolean
---@return boolean? changed
function window.toggle(label, value) end

---@param label string
---@param current string
---@param words string[]
---@return integer? picked
function window.choice(label, current, words) end

---@param caption string
---@param values number[]
---@param most number
function window.plot(caption, values, most) end

---@param bytes integer at most
---@return string triangles an indirect draw's four words, and then its vertices
function window.finish(bytes) end

return window
