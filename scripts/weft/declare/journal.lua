-- All that a build has told libweft, in order. A finished graph of libweft takes no more, so a graph that
-- differs a little is made by saying it all again, and the build function need not run twice.
local journal = {}

---From this step on, the handles to a resource name another.
---@class weft.Redirection
---@field resource weft.Declared
---@field from integer
---@field to integer

---@class weft.Journal
---@field native weft.core.Graph
---@field private methods string[] of the declarations, whose arguments the next two hold
---@field private descs table<integer, table>
---@field private places table<integer, table>
---@field private steps (weft.PassRecord|weft.Redirection)[]
local Journal = {}
Journal.__index = Journal

---@param native weft.core.Graph
---@return weft.Journal
function journal.new(native)
  return setmetatable({ native = native, methods = {}, descs = {}, places = {}, steps = {} }, Journal)
end

---Declares something that is not a pass. The tables are kept, and must not change afterwards.
---@param method string of the graph in weft.core
---@param desc? table
---@param place? { origin: weft.Origin }
---@return integer id
function Journal:declare(method, desc, place)
  local count = #self.methods + 1
  self.methods[count] = method
  self.descs[count] = desc
  self.places[count] = place
  return self.native[method](self.native, desc, place)
end

---@param record weft.PassRecord
---@return integer id 0 if the graph is full
function Journal:add_pass(record)
  self.steps[#self.steps + 1] = record
  return self.native[record.method](self.native, record)
end

---Makes the handles to a resource name another, in the passes that follow.
---@param resource weft.Declared
---@param id integer
function Journal:redirect(resource, id)
  self.steps[#self.steps + 1] = { resource = resource, from = resource.id, to = id }
  resource.id = id
end

---Repeats the declarations in an empty journal, and then gives `add` each pass in turn. Since those come
---first they keep their ids, whatever else `add` declares.
---@param onto weft.Journal
---@param add fun(record: weft.PassRecord)
function Journal:replay(onto, add)
  for index, method in ipairs(self.methods) do
    onto:declare(method, self.descs[index], self.places[index])
  end
  for index = #self.steps, 1, -1 do
    local step = self.steps[index]
    if step.resource then
      step.resource.id = step.from --[[@as integer]]
    end
  end
  for _, step in ipairs(self.steps) do
    if step.resource then
      onto:redirect(step.resource, step.to --[[@as integer]])
    else
      add(step --[[@as weft.PassRecord]])
    end
  end
end

return journal
