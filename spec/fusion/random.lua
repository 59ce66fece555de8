-- Random choices, which follow math.randomseed.
local random = {}

function random.pick(list)
  return list[math.random(#list)]
end

function random.chance(share)
  return math.random() < share
end

-- Takes an item out of the list, most often one near its start.
function random.take_early(list)
  return table.remove(list, math.random(math.random(#list)))
end

return random
