-- What a random program means: its steps, one after another, on Lua tables.
local MASK = 0xffffffff

local function filled(count, value)
  local words = {}
  for index = 0, count - 1 do
    words[index] = value
  end
  return words
end

local function key_of(part)
  return ("%s %d %d"):format(part[1].name, part[2], part[3])
end

local function start_frame(program, last)
  local kept, now = {}, {}
  for _, step in ipairs(program.steps) do
    kept[step.kind == "seed" and step.to[1] or false] = true
  end
  for _, resource in ipairs(program.resources) do
    for mip = 0, resource.mips - 1 do
      for layer = 0, resource.layers - 1 do
        local key, count = key_of { resource, mip, layer }, (program.side >> mip) ^ 2 // 1 | 0
        local carried = last and (resource.keep or kept[resource])
        now[key] = carried and table.move(last[key], 0, count - 1, 0, {}) or filled(count, resource.clear)
      end
    end
  end
  return now
end

-- Each gives the new word at (x, y) of the target, or nothing to leave it.
local RULES = {}

function RULES.filter(step, at, x, y, frame)
  return 3 * at(step.a, x, y) + 5 * at(step.b, y, x) + step.k + frame
end

function RULES.seed(step, _, x, y, frame)
  return frame == 0 and step.k + x + 9 * y or nil
end

function RULES.scatter(step, at, x, y, _, side)
  return 4 * y < step.rows * side and 7 * at(step.to, x, y) + at(step.b, x, y) + step.k or nil
end

function RULES.gather(step, at, x, y, _, side)
  return 4 * y < step.rows * side and 11 * at(step.to, x, y) + at(step.a, y, x) + step.k or nil
end

function RULES.draw(step, at, x, y, _, side, depth)
  local rows, index = math.max(1, step.rows * side // 4), y * side + x
  if y >= rows or step.indirect and at(step.b, 0, 0) % 3 == 0 or step.z and step.z > depth[index] then
    return nil
  end
  depth[index] = step.z or depth[index]
  return 13 * at(step.a, x, y) + at(step.b, x, y) + step.k
end

function RULES.copy(step, at, x, y)
  return at(step.a, x, y)
end

function RULES.grow(step, at, x, y)
  return at(step.a, x // 2, y // 2)
end

-- Returns the bytes of each readback in each frame, and of each output in the last, by name.
return function(program)
  local results, last, now = {}, start_frame(program), nil

  local function words_of(part)
    return (part[4] and last or now)[key_of(part)], program.side >> part[2]
  end

  local function at(part, x, y)
    local words, side = words_of(part)
    return words[y % side * side + x % side]
  end

  local function bytes_of(part)
    local words, side = words_of(part)
    return string.pack(("I4"):rep(side * side), table.unpack(words, 0, side * side - 1))
  end

  for frame = 0, program.frames - 1 do
    last = now or last
    now = start_frame(program, last)
    local depth = filled(program.side * program.side, 1)
    for _, step in ipairs(program.steps) do
      if step.to then
        local words, side = words_of(step.to)
        for index = 0, side * side - 1 do
          words[index] = MASK
            & (RULES[step.kind](step, at, index % side, index // side, frame, side, depth) or words[index])
        end
      else
        results[step.name .. "@" .. frame] = bytes_of(step.a)
      end
    end
  end
  for index, part in ipairs(program.outputs) do
    results["out" .. index] = bytes_of(part)
  end
  return results
end
