-- Buffers that have a `struct`.
local kit = require "spec.kit"
local weft = require "weft"

local BODY = "vec3 position; float mass;"

-- The buffer's handle, and its bytes after a frame.
local function round_trip(options)
  local buffer
  local run <close> = weft.run(kit.graph(function(g)
    buffer = g:buffer("b", options)
    g:output("out", buffer)
  end))
  run:step()
  return buffer, run:read "out"
end

local function refusal(options)
  local line
  local problem = kit.problem(
    weft.plan,
    kit.graph(function(g)
      line = kit.here() + 1
      g:output("out", g:buffer("b", options))
    end)
  )
  assert.same({ "spec/typed_spec.lua", line }, { problem.file, problem.line }, problem.message)
  return problem
end

describe("a typed buffer", function()
  it("is laid out as std430", function()
    local data = { { a = 1, b = { 2, 3, 4 }, c = true, d = { 5, 6 }, m = { 7, 8, 9, 10, 11, 12 } } }
    local buffer, bytes = round_trip { struct = "float a; vec3 b; bool c; int d[2]; mat2x3 m;", data = data }
    local fields = "<f!16 Xi16 fff I4 i4 i4 Xi16 fff Xi16 fff Xi16"
    assert.equal(string.pack(fields, 1, 2, 3, 4, 1, 5, 6, 7, 8, 9, 10, 11, 12), bytes)
    assert.same({ 1, 80, 80 }, { buffer.count, buffer.stride, buffer.bytes })
    assert.same(data, buffer:unpack(bytes))
  end)

  it("takes a struct as people write it", function()
    local data = { a = { 1, 2 }, b = { { 3, 4 }, { 5, 6 } } }
    for _, struct in ipairs {
      "float a[2]; float b[2][2]",
      "\239\187\191highp float a[0x2u], /* ; */ b[1 + 1][2]; // vec4 é;\r\n",
      "float[2] a,b[2];",
      "struct Pair {\r\n  float a[2]; // first\r\n  vec2 b[2];\r\n};",
    } do
      local buffer, bytes = round_trip { struct = struct, data = data }
      assert.equal(string.pack("<ffffff", 1, 2, 3, 4, 5, 6), bytes, struct)
      assert.same({ data }, buffer:unpack(bytes))
    end
  end)

  it("takes columns, flat lists, weft.math's matrices and sizes", function()
    local moved = weft.math.translate { 1, 2, 3 }
    local got = kit.result(function(g)
      local data = { m = { { 1, 2 }, { 3, 4 } }, v = { 5, 6, 7, 8 }, moved = moved, size = g.size }
      g:output("out", g:buffer("b", { struct = "mat2 m; vec2 v[2]; mat4 moved; vec2 size;", data = data }))
    end)
    local numbers = { string.unpack(("f"):rep(26), got) }
    assert.same({ 1, 2, 3, 4, 5, 6, 7, 8 }, { table.unpack(numbers, 1, 8) })
    assert.same({ 1, 2, 3, 1, 8, 4 }, { table.unpack(numbers, 21, 26) })
  end)

  it("has `count` elements, of which `data` gives the first", function()
    local buffer, bytes = round_trip { struct = "uint n;", count = 3, data = { { n = 5 } }, clear = 9 }
    assert.same({ { n = 5 }, { n = 9 }, { n = 9 } }, buffer:unpack(bytes))
    assert.same({ { n = 9 } }, buffer.previous:unpack(bytes:sub(5, 8)))
    buffer, bytes = round_trip { struct = "uint8_t n;", data = "\1\2\3\4\5" }
    assert.same({ 8, 5 }, { #bytes, #buffer:unpack(bytes) })
  end)

  it("rounds halves to the nearest, and keeps all 64 bits of an integer", function()
    local halves = {
      1,
      -2,
      65504,
      2 ^ -24,
      2 ^ -25,
      1 + 2 ^ -11,
      1 + 3 * 2 ^ -11,
      2 - 2 ^ -12,
      -math.huge,
      0.1,
      0,
      2 ^ -14,
    }
    local bits = { 0x3c00, 0xc000, 0x7bff, 1, 0, 0x3c00, 0x3c02, 0x4000, 0xfc00, 0x2e66, 0, 0x400 }
    local data = { h = halves, u = 0xfedcba9876543210, i = math.mininteger }
    local buffer, bytes = round_trip { struct = "float16_t h[12]; uint64_t u; int64_t i;", data = data }
    assert.equal(
      string.pack(("I2"):rep(12), table.unpack(bits)) .. string.pack("I8i8", data.u, data.i),
      bytes
    )
    local back = buffer:unpack(bytes)[1]
    assert.same({ 1, -2, 65504, 2 ^ -24, 0, 1, 1 + 2 ^ -9, 2, -math.huge, 1638 / 16384, 0, 2 ^ -14 }, back.h)
    assert.same({ data.u, data.i }, { back.u, back.i })
  end)

  it("holds 100,000 elements", function()
    local data = {}
    for index = 1, 100000 do
      data[index] = { position = { index, -index, 0.5 }, mass = index % 7 }
    end
    local buffer, bytes = round_trip { struct = BODY, data = data }
    local back = buffer:unpack(bytes)
    assert.equal(100000, #back)
    for _, index in ipairs { 1, 4096, 4097, 100000 } do
      assert.same(data[index], back[index])
    end
  end)

  it("keeps its graph while its data is the same, even in a table that is used again", function()
    local data, seen = { { n = 0 } }, {}
    local run <close> = weft.run(kit.graph(function(g, p)
      data[1].n = p.n
      local buffer = g:buffer("b", { struct = "uint n;", data = data })
      g:output("color", g:filter("f", { shader = kit.solid, bind = { value = { p.gain, 0, 0, 0 } } }))
      g:readback("r", buffer, function(bytes)
        seen[#seen + 1] = buffer:unpack(bytes)[buffer.count].n
      end)
    end, { params = { n = 1, gain = 1 } }))
    run:step()
    for _, change in ipairs { { "gain", 2, 0 }, { "n", 2, 1 }, { "gain", 3, 0 } } do
      local declared = kit.graphs_declared(function()
        run:set(change[1], change[2])
        run:step()
      end)
      assert.equal(change[3], declared)
    end
    assert.same({ 1, 1, 2, 2 }, seen)
  end)
end)

describe("a mistake in a typed buffer", function()
  local good = { position = { 0, 0, 0 }, mass = 1 }

  it("names the element and the member", function()
    for _, case in ipairs {
      { BODY, { position = { 0, 0, 0 } }, "data[2].mass" },
      { BODY, { position = { 0, 0, 0 }, mas = 1 }, "data[2]", "unknown-key" },
      { BODY, { position = { 0, 0 }, mass = 1 }, "data[2].position" },
      { BODY, { position = { 0, 0, 0, 0 }, mass = 1 }, "data[2].position" },
      { BODY, { position = { 0, "1", 0 }, mass = 1 }, "data[2].position[2]" },
      { BODY, { position = { 0, 0, 0 }, mass = 1e39 }, "data[2].mass" },
      { BODY, { { 0, 0, 0 }, 1 }, "data[2]" },
      { BODY, 5, "data[2]" },
      { "uint n;", { n = -1 }, "data[1].n" },
      { "uint n;", { n = 1 << 32 }, "data[1].n" },
      { "int n;", { n = 1 << 31 }, "data[1].n" },
      { "int n;", { n = 0.5 }, "data[1].n" },
      { "int8_t n;", { n = 128 }, "data[1].n" },
      { "float16_t n;", { n = 65520 }, "data[1].n" },
      { "bool n;", { n = 2 }, "data[1].n" },
      {
        "struct S { mat2 m; }; S s[2];",
        { s = { { m = { 1, 2, 3, 4 } }, { m = { 1, 2, 3 } } } },
        "data[1].s[2].m",
      },
    } do
      local problem =
        refusal { struct = case[1], data = case[1] == BODY and { good, case[2] } or { case[2] } }
      assert.equal(case[4] or "bad-value", problem.code)
      assert.matches(case[3] .. " ", problem.message, 1, true)
    end
  end)

  it("is refused in the struct", function()
    for struct in
      ([[|;|vec3|vec3 a b;|float3 a;|vec3 a; int a;|float a[];|float a[0];|float a[N];|float a[1.5];|float a[2;|float a = 1;|
      struct S { };|struct S { int a;|S s;|sampler2D s;|int vec2;|int a; }|
      layout(row_major) mat4 m;|#if 0|int a; /* int b;|é a;|]]):gmatch "([^|]*)|"
    do
      assert.equal("bad-value", refusal({ struct = struct, count = 1 }).code, struct)
    end
    for _, struct in ipairs { "float a[1 << 40];", "vec4 a[1000][1000];", "int a" .. ("[1]"):rep(99) } do
      assert.equal("limit", refusal({ struct = struct, count = 1 }).code, struct)
    end
  end)

  it("is refused in the other options", function()
    for _, options in ipairs {
      { struct = BODY },
      { struct = BODY, data = {} },
      { struct = BODY, bytes = 32 },
      { struct = BODY, count = 1, data = { good, good } },
      { struct = BODY, data = "12345678" },
      { struct = BODY, data = { good, [3] = good } },
      { count = 4 },
      { data = { good } },
    } do
      assert.equal("bad-value", refusal(options).code)
    end
  end)

  it("is refused by unpack", function()
    local buffer, plain = round_trip { struct = BODY, count = 2, clear = 0 }, round_trip { data = "1234" }
    assert.equal("bad-value", kit.problem(buffer.unpack, buffer, "1234").code)
    assert.equal("bad-value", kit.problem(buffer.unpack, buffer).code)
    assert.equal("bad-value", kit.problem(plain.unpack, plain, "1234").code)
    assert.equal("script", kit.problem(buffer.unpack, "1234").code)
  end)

  it("is warned of where a shader has another stride", function()
    for declaration, expected in pairs {
      ["struct S { vec3 p; float m; }; readonly buffer B { S all[]; } b;\n#define X b.all[1].m"] = 0,
      ["readonly buffer B { float all[]; } b;\n#define X b.all[1]"] = 0,
      ["struct S { float m; vec3 p; }; readonly buffer B { S all[]; } b;\n#define X b.all[1].m"] = 1,
      ["in vec4 b;\n#define X b.x"] = 0,
      ["in vec3 b;\n#define X b.x"] = 1,
    } do
      local problems = weft.check(kit.graph(function(g)
        local color, vertex =
          g:image "color", weft.glsl(declaration .. "\nvoid main() { gl_Position = vec4(X); }")
        g:render("r", {
          vertex = vertex,
          fragment = weft.glsl "out vec4 color; void main() { color = vec4(1); }",
          bind = { b = g:buffer("b", { struct = BODY, count = 4, clear = 0 }) },
          color = color,
          draws = { { vertices = 3 } },
        })
        g:output("out", color)
      end))
      assert.equal(expected, #problems, declaration)
      assert.same(
        expected == 1 and { "warning", "type-mismatch" } or {},
        { (problems[1] or {}).severity, (problems[1] or {}).code }
      )
    end
  end)
end)

describe("a random struct", function()
  local PLAIN = { { "float", "", true }, { "int", "i" }, { "uint", "u" }, { "bool", "b" } }
  local SIZED = {
    { "float16_t", "f16", true },
    { "double", "d", true },
    { "int8_t", "i8" },
    { "uint8_t", "u8" },
    { "int16_t", "i16" },
    { "uint16_t", "u16" },
    { "int64_t", "i64" },
    { "uint64_t", "u64" },
    table.unpack(PLAIN),
  }

  -- A type has its `name`, and either a `scalar` with the `lengths` of its own indices, or `members`.
  local function random_type(kinds, structs)
    local kind, shape = kinds[math.random(#kinds)], math.random(5)
    local scalar, prefix, rows, columns = kind[1], kind[2], math.random(2, 4), math.random(2, 4)
    if shape == 1 and structs[1] then
      return structs[math.random(#structs)]
    elseif shape == 2 and kind[3] then
      return {
        name = ("%smat%dx%d"):format(prefix, columns, rows),
        scalar = scalar,
        lengths = { columns, rows },
      }
    elseif shape >= 4 then
      return { name = ("%svec%d"):format(prefix, rows), scalar = scalar, lengths = { rows } }
    end
    return { name = scalar, scalar = scalar, lengths = {} }
  end

  local function random_struct(kinds, structs)
    local members, lines = {}, {}
    for index = 1, math.random(4) do
      local member = { name = "m" .. index, type = random_type(kinds, structs), lengths = {} }
      lines[index] = member.type.name .. " " .. member.name
      for rank = 1, math.random(-2, 2) do
        member.lengths[rank] = math.random(2)
        lines[index] = ("%s[%d]"):format(lines[index], member.lengths[rank])
      end
      members[index] = member
    end
    local name = "S" .. #structs
    return {
      name = name,
      members = members,
      text = ("struct %s { %s; };\n"):format(name, table.concat(lines, "; ")),
    }
  end

  local function each_index(lengths, rank, path, make)
    if not lengths[rank] then
      return make(path)
    end
    local list = {}
    for index = 1, lengths[rank] do
      list[index] = each_index(lengths, rank + 1, ("%s[%d]"):format(path, index - 1), make)
    end
    return list
  end

  -- A random value, and for each scalar a statement that stores it.
  local function random_value(type, path, stores)
    if type.members then
      local value = {}
      for _, member in ipairs(type.members) do
        value[member.name] = each_index(member.lengths, 1, path .. "." .. member.name, function(inner)
          return random_value(member.type, inner, stores)
        end)
      end
      return value
    end
    local flat = {}
    each_index(type.lengths, 1, path, function(inner)
      local number = type.scalar == "bool" and math.random(0, 1)
        or math.random(type.scalar:find "^u" and 1 or -99, 99)
      stores[#stores + 1] = ("%s = %s(%d);"):format(inner, type.scalar, number)
      flat[#flat + 1] = type.scalar ~= "bool" and number or number == 1
    end)
    return type.lengths[1] and flat or flat[1]
  end

  local function compare(kinds, header, seeds)
    local cases = {}
    local run <close> = weft.run(kit.graph(function(g)
      for seed = 1, seeds do
        math.randomseed(seed)
        local structs, text, stores = {}, "", {}
        for index = 1, math.random(3) do
          structs[index] = random_struct(kinds, structs)
          text = text .. structs[index].text
        end
        local last = structs[#structs]
        local data = { random_value(last, "b.all[0]", stores), random_value(last, "b.all[1]", stores) }
        local written = g:buffer("written" .. seed, { struct = text, count = 2 })
        local shader = ("%s%sbuffer B { %s all[]; } b; void main() { %s }"):format(
          header,
          text,
          last.name,
          table.concat(stores)
        )
        g:compute("write" .. seed, { shader = weft.glsl(shader), threads = 1, bind = { b = written } })
        g:output("written" .. seed, written)
        g:output("packed" .. seed, g:buffer("packed" .. seed, { struct = text, data = data }))
        cases[seed] = { buffer = written, data = data, text = text }
      end
    end))
    run:step()
    for seed, case in ipairs(cases) do
      local written = run:read("written" .. seed)
      assert.same(case.data, case.buffer:unpack(written), case.text)
      assert.is_true(written == run:read("packed" .. seed), case.text)
    end
  end

  it("has its members where the compiler has them", function()
    compare(PLAIN, "", 30)
  end)

  local with_all_sizes = kit.needing(
    "shaderFloat16",
    "shaderFloat64",
    "shaderInt8",
    "shaderInt16",
    "shaderInt64",
    "storageBuffer8BitAccess",
    "storageBuffer16BitAccess"
  )

  with_all_sizes("has them there in 8, 16 and 64 bits too", function()
    compare(SIZED, "#extension GL_EXT_shader_explicit_arithmetic_types : require\n", 30)
  end)
end)
