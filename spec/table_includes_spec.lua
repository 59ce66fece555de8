-- What the entries of a function table include.
local kit = require "spec.kit"
local weft = require "weft"

local CALLER = "\nvec4 shade(vec2 uv) { float a = pick(0), b = pick(1); return vec4(a, b, pick(2), 0); }"

local FILES = {
  fbm = "#ifndef OCTAVES\n#define OCTAVES 1\n#endif\nfloat fbm() { return OCTAVES; }",
  marble = "float marble() { return 10.0 * fbm(); }",
  seven = "float seven() { return 7.0; }",
  random = "struct State { float seed; }; State state = State(0.0);\nfloat next() { return state.seed += STEP; }",
  march = "float march() { return 2.0 * map(); }",
  march_declaring = "float map();\nfloat march() { return 2.0 * map(); }",
  prototype = "#pragma once\nfloat map();",
  steps = "float walk() { return 2.0 * STEPS; }",
  hash_one = "const float PHI = 1.0; float hash() { return PHI; }",
  hash_two = "const float PHI = 2.0; float hash() { return PHI; }",
  noise = "float noise() { return 10.0 * hash(); }",
  pi_three = "#define PI 3.0",
  pi_four = "#define PI 4.0",
  common_one = "#ifndef COMMON\n#define COMMON\nfloat hash() { return 1.0; }\n#endif",
  common_two = "#ifndef COMMON\n#define COMMON\nfloat hash() { return 2.0; }\n#endif",
  namesake = "float pick(vec2 p) { return GAIN * p.y; }\nfloat picked() { return pick(vec2(2)); }",
  scene = "float map() { return 1.0; }",
  three_steps = "#define STEPS 3",
  two_octaves = "#define OCTAVES 2",
  other_fbm = "#ifndef OCTAVES\n#define OCTAVES 6\n#endif\nfloat other_fbm() { return OCTAVES; }",
  saturate = "#define saturate(x) clamp(x, 0.0, 1.0)",
  square = "float square(float x) { return x * x; }",
  square_vector = "vec2 square(vec2 v) { return GAIN * vec2(square(v.x)); }",
  light = "struct Light { float power; }; uniform Light light = Light(2.0);\n"
    .. "float shine(Light it) { return GAIN * it.power; }",
  list = "float list[COUNT];\nfloat count() { return list.length(); }",
  scaled = "float scaled() { float one = 1.0, scale = 2.0; return one * scale * base(); }",
  doubled = "float doubled() { return DOUBLE; }",
  whole = "float pick() { return 3.0; }",
  count = "#pragma once\nfloat calls = 0.0;",
  taps = "#ifndef TAPS\n#define TAPS 1\n#endif\n#define WIDTH (2 * TAPS + 1)",
  width = "#ifndef W\n#define W\n<count>\nfloat width() { return WIDTH + ++calls; }\n#endif",
  own_pi = "const float PI = 5.0; float own_pi() { return PI; }",
  own_saturate = "float saturate(float x) { return -x; }",
  overloaded = "float pick(float x) { return 2.0 * x; }\nfloat pick() { return pick(4.0); }",
  all = "<taps><width><width>",
}

-- <name> includes that file, and a last line of "= value" is the entry's function.
local function spelled_out(text)
  text = text:gsub("<([%w_]+)>", '\n#include "%1.glsl"\n')
  return (text:gsub("\n= ([^\n]*)$", "\nfloat pick() { return %1; }"))
end

local function graph_of(folder, shader, entries)
  for name, text in pairs(FILES) do
    folder:write(name .. ".glsl", spelled_out(text))
  end
  local pick = { signature = "float pick()" }
  for index, text in ipairs(entries) do
    pick[index] = folder:write(index .. ".glsl", spelled_out(text))
  end
  local path = folder:write("main.glsl", spelled_out(shader) .. CALLER)
  return kit.graph(function(g)
    g:output("out", g:filter("f", { shader = path, functions = { pick = pick } }))
  end)
end

local WIDTHS = { "#define TAPS 10<all>= width()", "<all>= width()", "#define TAPS 100<all>= width()" }

describe("an include of a table's entries", function()
  for _, case in ipairs {
    {
      "follows each entry's macros, through other files too",
      entries = WIDTHS,
      gives = { 21 + 1, 3 + 2, 201 + 3 },
    },
    {
      "is the shader's, if that has included it",
      shader = "<all>",
      entries = WIDTHS,
      gives = { 3 + 1, 3 + 2, 3 + 3 },
    },
    {
      "follows a macro that another one names",
      shader = "#define DOUBLE (2 * K)",
      entries = { "#define K 1<doubled>= doubled()", "#define K 4<doubled>= doubled()" },
      gives = { 2, 8 },
    },
    {
      "follows a macro that a condition chooses",
      entries = {
        "#define FINE\n#ifdef FINE\n#define OCTAVES 8\n#endif<fbm>= fbm()",
        "#ifdef FINE\n#define OCTAVES 8\n#endif<fbm>= fbm()",
      },
      gives = { 8, 1 },
    },
    {
      "follows only the macros that come before it",
      entries = { "#define OCTAVES 8<fbm>= fbm()", "<fbm>#define OCTAVES 8<seven>= fbm()" },
      gives = { 8, 1 },
    },
    {
      "serves later entries too, if no other configures it",
      entries = { "#define OCTAVES 4<fbm><marble>= marble()", "<seven>= seven() + fbm()" },
      gives = { 40, 7 + 4 },
    },
    {
      "calls its own entry's copy of a file that it does not include itself",
      entries = { "#define OCTAVES 4<fbm><marble>= marble()", "#define OCTAVES 8<fbm><marble>= marble()" },
      gives = { 40, 80 },
    },
    {
      "has one state for all, however they configure it",
      entries = {
        "#define STEP 1.0<random>= next()",
        "#define STEP   1.0 // the same<random>= next()",
        "#define STEP 10.0<random>= next()",
      },
      gives = { 1, 1 + 1, 1 + 1 + 10 },
    },
    {
      "has a variable for each, if they declare it differently",
      entries = { "#define COUNT 2<list>= count()", "#define COUNT 5<list>= count()" },
      gives = { 2, 5 },
    },
    {
      "has one type for a uniform's struct",
      entries = { "#define GAIN 1<light>= shine(light)", "#define GAIN 3<light>= shine(light)" },
      gives = { 2, 6 },
    },
    {
      "overloads a function of the shader's",
      shader = "<square>",
      entries = {
        "#define GAIN 1<square_vector>= square(vec2(3)).x",
        "#define GAIN 2<square_vector>= square(vec2(3)).x + square(2.0)",
      },
      gives = { 9, 18 + 4 },
    },
    {
      "calls a function of each entry's",
      entries = {
        "float map() { return 1.0; }<march>= march()",
        "float map() { return 5.0; }<march>= march()",
      },
      gives = { 2, 10 },
    },
    {
      "calls a function that each entry defines after it",
      entries = {
        "<march_declaring>float map() { return 1.0; }\n= march()",
        "<march_declaring>float map() { return 5.0; }\n= march()",
      },
      gives = { 2, 10 },
    },
    {
      "calls such a function by a prototype in another file",
      entries = {
        "<prototype><march><scene>= march()",
        "<prototype><march>float map() { return 5.0; }\n= march()",
      },
      gives = { 2, 10 },
    },
    {
      "reads a constant of each entry's",
      entries = { "const int STEPS = 1;<steps>= walk()", "const int STEPS = 5;<steps>= walk()" },
      gives = { 2, 10 },
    },
    {
      "does not take an entry's name for its own local, or for the shader's",
      shader = "float base() { return 1.0; }",
      entries = { "const float scale = 9.0; float base() { return 5.0; }<scaled>= scaled()", "\n= scaled()" },
      gives = { 2, 2 },
    },
    {
      "may define the entry's function",
      entries = { "<whole>", "<whole>" },
      gives = { 3, 3 },
    },
    {
      "may have another function of the table's name",
      shader = "#define GAIN 3.0",
      entries = { "<namesake>= picked()", "<namesake>= -picked()" },
      gives = { 6, -6 },
    },
    {
      "may have another function of the table's name, though the entries configure it",
      entries = { "#define GAIN 3.0<namesake>= picked()", "#define GAIN 4.0<namesake>= picked()" },
      gives = { 6, 8 },
    },
    {
      "may have the names of another entry's",
      entries = { "<hash_one><noise>= noise()", "<hash_two><noise>= noise()", "<hash_one>= PHI" },
      gives = { 10, 20, 1 },
    },
    {
      "may have the names of the shader's",
      shader = "<hash_one>",
      entries = { "<hash_two>= hash()", "\n= hash()" },
      gives = { 2, 1 },
    },
    {
      "may have the macros of another entry's",
      entries = { "<pi_three>= PI", "<pi_four>= PI", "<pi_three>= PI" },
      gives = { 3, 4, 3 },
    },
    {
      "may have the include guard of another entry's",
      entries = { "<common_one>= hash()", "<common_two>= hash()" },
      gives = { 1, 2 },
    },
    {
      "calls its own entry's function, though another entry includes one of that name",
      entries = {
        "<scene><march>= march()",
        "float map() { return 5.0; }<march>= march()",
        "<scene><march>= march()",
      },
      gives = { 2, 10, 2 },
    },
    {
      "reads its own entry's constant, though another entry has a macro of that name",
      entries = {
        "<three_steps><steps>= walk()",
        "const int STEPS = 5;<steps>= walk()",
        "#define STEPS 7<steps>= walk()",
      },
      gives = { 6, 10, 14 },
    },
    {
      "follows the options in a file that its own entry includes",
      entries = { "<fbm>= fbm()", "<two_octaves><fbm>= fbm()", "<fbm>= fbm()" },
      gives = { 1, 2, 1 },
    },
    {
      "keeps its default for a macro, beside another entry's",
      entries = {
        "<fbm>= fbm()",
        "<other_fbm>= other_fbm()",
        "#ifndef OCTAVES\n#define OCTAVES 9\n#endif\n= OCTAVES",
      },
      gives = { 1, 6, 9 },
    },
    {
      "leaves a later entry its own names, though they are its macros",
      entries = {
        "<pi_three><saturate>= PI + saturate(5.0)",
        "const float PI = 2.0;\n#define TAU (2.0 * PI)\nfloat saturate(float x) { return -x; }\n= saturate(TAU)",
        "\n= PI",
      },
      gives = { 3 + 1, -4, 3 },
    },
    {
      "leaves a later entry its locals, though they are its macros",
      entries = {
        "<pi_three>= PI",
        "float pick() { const float PI = 2.0; return PI; }",
        "<pi_three>= PI",
      },
      gives = { 3, 2, 3 },
    },
    {
      "leaves it a further local in a list too",
      entries = { "<pi_three>= PI", "float pick() { float one = 1.0, PI = 2.0; return one + PI; }" },
      gives = { 3, 1 + 2 },
    },
    {
      "leaves it its parameters and members too",
      entries = {
        "<pi_three><three_steps>= PI + STEPS",
        "float twice(float PI) { return 2.0 * PI; }\n= twice(4.0)",
        "struct Walk { int STEPS; };\n= Walk(9).STEPS",
      },
      gives = { 3 + 3, 8, 9 },
    },
    {
      "leaves a later entry's includes their names, though they are its macros",
      entries = {
        "<pi_three><saturate>= PI + saturate(5.0)",
        "<own_pi>= own_pi()",
        "<own_saturate>= saturate(2.0)",
      },
      gives = { 3 + 1, 5, -2 },
    },
    {
      "still serves later entries, if its macros replace no name of theirs",
      entries = {
        "float pick() { float PI = 2.0; return PI; }",
        "<pi_three><saturate>float pick() { return PI; }",
        "float pick() { float saturate = 4.0; return saturate + saturate(5.0) + PI; }",
      },
      gives = { 2, 3, 4 + 1 + 3 },
    },
    {
      "may have a function with the name of another entry's uniform",
      entries = { "<seven>= seven()", "uniform float seven = 2.0;\n= seven", "<seven>= -seven()" },
      gives = { 7, 2, -7 },
    },
    {
      "may define the entry's function, and overload it",
      entries = { "<overloaded>", "<whole>", "<overloaded>" },
      gives = { 8, 3, 8 },
    },
  } do
    it(case[1], function()
      local folder <close> = kit.folder()
      local run <close> = weft.run(graph_of(folder, case.shader or "", case.entries))
      run:step()
      kit.assert_pixel(case.gives, run:read "out", 0, 0)
    end)
  end

  it("is refused at its own line, if one entry has two definitions of a name or none", function()
    for entry, file in pairs { ["<hash_one><hash_two>= hash()"] = "hash_two", ["<march>= march()"] = "march" } do
      local folder <close> = kit.folder()
      local problem = weft.check(graph_of(folder, "", { "float map() { return 1.0; }\n= map()", entry }))[1]
      assert.same({ "shader", folder:file(file .. ".glsl"), 1 }, { problem.code, problem.file, problem.line })
    end
  end)
end)
