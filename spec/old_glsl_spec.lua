-- Shaders that were written for WebGL or for an old OpenGL. The values are those of the specifications of GLSL
-- 1.10, 1.20 and 3.30, and of GLSL ES 1.00 and 3.00.
local kit = require "spec.kit"
local weft = require "weft"

local WEBGL_1 = "#version 100\nprecision highp float;\n"
local WEBGL_2 = "#version 300 es\nprecision highp float;\n"
local GLSL_110, GLSL_120 = "#version 110\n", "#version 120\n"

local CORNERS = string.pack("ffffff", -1, -1, 3, -1, -1, 3)

-- Draws 2x2 pixels into each of `targets`. In `bind`, "picture" is an image of (0.25, 0.5, 0.75, 1), "depth" one
-- that compares with 0.5, and "corners" a triangle over everything.
local function graph_of(case)
  return kit.graph(function(g)
    local given = {
      picture = g:image("picture", { format = "rgba32f", clear = { 0.25, 0.5, 0.75, 1 } }),
      depth = g:image("depth", { format = "d32f", clear = 0.5 })
        :sampled { compare = "less_equal", filter = "nearest" },
      corners = g:buffer("corners", { data = CORNERS }),
    }
    local bind, colors = {}, {}
    for name, value in pairs(case.bind or {}) do
      bind[name] = given[value] or value
    end
    for index = 1, case.targets or 1 do
      colors[index] = g:image("color " .. index, { format = "rgba32f" })
    end
    g:render("draw", {
      vertex = case.vertex and weft.glsl(case.vertex),
      fragment = weft.glsl(case[1]),
      bind = bind,
      color = colors,
      draws = case.vertex and { { vertices = 3 } },
    })
    g:output("out", colors[#colors])
  end, { size = { 2, 2 } })
end

-- The first channels of the last target's top left pixel.
local function draws(name, expected, case)
  it(name, function()
    local run <close> = weft.run(graph_of(case))
    run:step()
    kit.assert_pixel(expected, run:read "out", 0, 0, 1e-5)
  end)
end

local function first_problem(fragment)
  return weft.check(kit.graph(function(g)
    g:render("draw", { fragment = fragment, color = g:image "color", always = true })
  end))[1]
end

describe("the predefined macros", function()
  local SHADER = [[
    out vec4 color;
    void main() {
      color = vec4(__VERSION__, 0, 0, 0);
      #ifdef GL_ES
        color.y += float(GL_ES);
      #endif
      #if defined(GL_FRAGMENT_PRECISION_HIGH) && __VERSION__ != 120
        color.y += 2.0;
      #endif
      #ifdef GL_core_profile
        color.z += 1.0;
      #endif
      #ifdef GL_compatibility_profile
        color.z += 2.0;
      #endif
      #ifdef VULKAN
        color.w = 1.0;
      #endif
    }
  ]]
  for opening, expected in pairs {
    ["#version 100"] = { 100, 3, 0, 0 },
    ["#version 300 es"] = { 300, 3, 0, 0 },
    ["#pragma webgl"] = { 300, 3, 0, 0 },
    ["#version 110"] = { 110, 0, 0, 0 },
    ["#version 120"] = { 120, 0, 0, 0 },
    ["#version 330 core"] = { 330, 2, 1, 0 },
    ["#version 150 compatibility"] = { 150, 2, 3, 0 },
    ["#version 450"] = { 450, 2, 1, 1 },
  } do
    draws("are those of " .. opening, expected, { opening .. "\n" .. SHADER })
  end

  draws("choose between the two forms of a portable shader", { 0.25, 120 }, {
    GLSL_120 .. [[
      #if __VERSION__ >= 130
      out vec4 FragColor;
      #else
      #define FragColor gl_FragColor
      #endif
      uniform sampler2D map;
      void main() { FragColor = vec4(texture2D(map, vec2(0.5)).r, __VERSION__, 0, 0); }
    ]],
    bind = { map = "picture" },
  })

  draws("name a browser's extensions, and none of the compiler's", { 1, 0 }, {
    WEBGL_1
      .. [[
      void main() {
        gl_FragColor = vec4(GL_OES_standard_derivatives, 0, 0, 0);
        #if defined(GL_ARB_gpu_shader5) || defined(GL_GOOGLE_include_directive) || defined(GL_EXT_null_initializer)
          gl_FragColor.y = 1.0;
        #endif
      }
    ]],
  })

  draws("leave the shader free to paste tokens, and to use the names that Vulkan has taken", { 5, 3 }, {
    GLSL_120 .. [[
      #define JOIN(a, b) a##b
      const float VULKAN = 3.0, two3 = 5.0;
      void main() { gl_FragColor = vec4(JOIN(two, 3), VULKAN, 0, 0); }
    ]],
  })
end)

describe("an old shader's own names", function()
  for _, name in ipairs { "texture", "sample", "sampler", "buffer" } do
    local text = WEBGL_1
      .. ("uniform sampler2D NAME; void main() { gl_FragColor = texture2D(NAME, vec2(0.5)); }"):gsub(
        "NAME",
        name
      )
    draws("bind a sampler called " .. name, { 0.25, 0.5 }, { text, bind = { [name] = "picture" } })
    draws(
      "bind it as " .. name .. "_weft too",
      { 0.25, 0.5 },
      { text, bind = { [name .. "_weft"] = "picture" } }
    )
  end

  draws(
    "may be `uv`, as a global",
    { 3 },
    { WEBGL_1 .. "vec2 uv = vec2(3); void main() { gl_FragColor = uv.xyxy; }" }
  )
  draws(
    "may be `uv`, as a function",
    { 4 },
    { GLSL_110 .. "vec4 uv() { return vec4(4); } void main() { gl_FragColor = uv(); }" }
  )
  draws(
    "may be `uv`, as a uniform",
    { 5 },
    { GLSL_110 .. "uniform float uv; void main() { gl_FragColor = vec4(uv); }", bind = { uv = 5 } }
  )

  draws("may be built-in functions that came later", { 10, 21, 32, 43 }, {
    WEBGL_1
      .. [[
      float round(float x) { return 10.0 * x; }
      mat2 inverse(mat2 m) { return 21.0 * m; }
      vec4 texture(vec2 p) { return vec4(32); }
      float tanh(in highp float x) { return 43.0; }
      void main() { gl_FragColor = vec4(round(1.0), inverse(mat2(1))[0][0], texture(vec2(0)).x, tanh(0.0)); }
    ]],
  })

  draws("may be stand-ins for WebGL 2's sampling functions, under the pragma", { 0.5, 7, 1.5 }, {
    [[
      #pragma webgl
      uniform sampler2D map;
      vec4 texelFetch(sampler2D s, ivec2 p, int level) { return 2.0 * texture2D(s, vec2(0.5)); }
      ivec2 textureSize(sampler2D s, int level) { return ivec2(7); }
      vec4 textureLod(sampler2D s, vec2 p, float level) { return 2.0 * texture2DLodEXT(s, p, level); }
      void main() {
        gl_FragColor = vec4(texelFetch(map, ivec2(0), 0).r, textureSize(map, 0).x, textureLod(map, vec2(0.5), 0.0).b, 0);
      }
    ]],
    bind = { map = "picture" },
  })

  for _, version in ipairs { WEBGL_1, GLSL_120, WEBGL_2 } do
    local header = version:match "[^\n]*"
    draws(
      "may add a form to a function of vectors or matrices, in " .. header,
      { -2, 1, 0.25 + 0.5, 6 + 7 },
      {
        version
          .. [[
        float cross(vec2 a, vec2 b) { return cross(vec3(a, 0), vec3(b, 0)).z; }
        vec2 transpose(vec2 v) { return v.yx * transpose(mat2(1, 0, 0, 1)); }
        float inverse(float x) { return 1.0 / x; }
        float determinant(mat3 m) { return 7.0; }
        void main() {
          float inverses = inverse(4.0) + inverse(mat2(2))[0][0];
          float determinants = determinant(mat2(2, 0, 0, 3)) + determinant(mat3(1));
          gl_FragColor = vec4(cross(vec2(1, 2), vec2(3, 4)), transpose(vec2(1, 2)).y, inverses, determinants);
        }
      ]],
      }
    )

    draws("may add a form to texture2D, in " .. header, { 0.25, 1, 0.75 }, {
      version
        .. [[
        uniform sampler2D map;
        vec4 texture2D(vec2 p) { return texture2D(map, p); }
        vec4 texture2D(sampler2D s, vec2 p, vec2 gain) { return gain.x * texture2D(s, p); }
        void main() { gl_FragColor = vec4(texture2D(vec2(0.5)).r, texture2D(map, vec2(0.5), vec2(2)).g, texture2D(map, vec2(0.5)).b, 0); }
      ]],
      bind = { map = "picture" },
    })
  end

  draws("may add a form that differs from a built-in one only by a struct or an array", { 0.5, 4, 5 }, {
    WEBGL_2
      .. [[
      uniform sampler2D map;
      struct Gain { float k; };
      vec4 texelFetch(sampler2D s, ivec2 p, int level, Gain g) { return g.k * texelFetch(s, p, level); }
      float round(Gain g, float x) { return g.k * round(x); }
      float length(float list[2]) { return length(list[0]) + length(list[1]); }
      void main() {
        gl_FragColor = vec4(texelFetch(map, ivec2(0), 0, Gain(2.0)).r, round(Gain(2.0), 1.9), length(float[](-2.0, 3.0)), 0);
      }
    ]],
    bind = { map = "picture" },
  })

  draws("may be a texture2D that stands in for the built-in one", { 0.5 }, {
    WEBGL_2 .. [[
      uniform sampler2D map;
      vec4 texture2D(sampler2D s, vec2 p) { return 2.0 * texture(s, p); }
      void main() { gl_FragColor = texture2D(map, vec2(0.5)); }
    ]],
    bind = { map = "picture" },
  })

  draws("are not taken for a later type that the shader uses all the same", { 2 }, {
    GLSL_120 .. [[
      uint second(vec2, uint);
      uint second(vec2 p, uint n) { return n; }
      void main() { gl_FragColor = vec4(second(vec2(0), uint[2](1u, 2u)[1])); }
    ]],
  })

  draws("may be any function that came later", { 1, 2, 3, 4 }, {
    WEBGL_1
      .. [[
      float floatBitsToInt(float x) { return 1.0; }
      float packHalf2x16(vec2 x) { return 2.0; }
      float fwidthFine(float x) { return 3.0; }
      int abs(int x) { return 4; }
      void main() { gl_FragColor = vec4(floatBitsToInt(9.0), packHalf2x16(vec2(9)), fwidthFine(9.0), abs(9)); }
    ]],
  })

  draws("may be forms for integers that came later, beside those for floats", { 7, 0.5, 8, 2 }, {
    WEBGL_1 .. [[
      int min(int a, int b) { return 7; }
      int clamp(int x, int low, int high) { return 8; }
      void main() { gl_FragColor = vec4(min(1, 2), min(0.5, 1.0), clamp(0, 1, 2), clamp(3.0, 1.0, 2.0)); }
    ]],
  })

  draws("may be a form for floats, beside those for integers", { 9, 3, 5 }, {
    "#pragma webgl\n"
      .. [[
      float max(float a, float b) { return 9.0; }
      void main() { int most = max(2, 3); uint least = max(4u, 5u); gl_FragColor = vec4(max(1.0, 2.0), most, least, 0); }
    ]],
  })

  draws("may be a later sampling function, with a sampler or without", { 0.5, 4, 0.75 }, {
    GLSL_120
      .. [[
      uniform sampler2D map;
      vec4 textureLod(sampler2D s, vec2 p, float level) { return 2.0 * texture2DLod(s, p, level); }
      float texelFetch(float x) { return 4.0; }
      void main() { gl_FragColor = vec4(textureLod(map, vec2(0.5), 0.0).r, texelFetch(0.0), texelFetch(map, ivec2(0), 0).b, 0); }
    ]],
    bind = { map = "picture" },
  })

  draws("may be keywords that came later", { 1, 2, 3, 4 }, {
    WEBGL_1 .. [[
      struct Light { float smooth, shared; };
      float layout(float centroid) { return centroid; }
      void main() {
        Light patch = Light(1.0, 2.0);
        float case = 3.0, precise[2], subroutine = 4.0;
        gl_FragColor = vec4(patch.smooth, patch.shared, layout(case), subroutine);
      }
    ]],
  })

  draws("may be types that came later", { 1, 2, 3, 4 }, {
    GLSL_110 .. [[
      float uint(float x) { return x; }
      void main() {
        float uvec2 = 2.0, mat2x3 = 3.0, dmat2 = 4.0;
        gl_FragColor = vec4(uint(1.0), uvec2, mat2x3, dmat2);
      }
    ]],
  })

  draws("may be a variable called as a function or a struct is", { 0.25, 2, 3 }, {
    GLSL_120
      .. [[
      uniform sampler2D map;
      struct sample { float weight; };
      float weigh(sample each) { return each.weight; }
      float read(sampler2D texture, float filter) { return filter * texture2D(texture, vec2(0.5)).r; }
      void main() { sample one = sample(2.0); float all = 3.0; gl_FragColor = vec4(read(map, 1.0), weigh(one), all, 0); }
    ]],
    bind = { map = "picture" },
  })

  draws("may be those of varyings and attributes", { 7 }, {
    WEBGL_1 .. "varying float sample; void main() { gl_FragColor = vec4(sample); }",
    vertex = WEBGL_1
      .. "attribute vec2 buffer; varying float sample; void main() { sample = 7.0; gl_Position = vec4(buffer, 0, 1); }",
    bind = { buffer = "corners" },
  })

  it("may hide what Weft calls in a filter", function()
    local shader = weft.glsl(GLSL_120 .. [[
      float all = 1.0, lessThan = 2.0, imageStore = 3.0;
      vec4 shade(vec2 uv) { return vec4(all, lessThan, imageStore, 0); }
    ]])
    local pixels = kit.result(function(g)
      g:output("out", g:filter("hide", { shader = shader }))
    end)
    kit.assert_pixel({ 1, 2, 3 }, pixels, 0, 0)
  end)

  it("are the ones in a message, at the shader's own line", function()
    local line = kit.here() + 3
    local shader = weft.glsl [[
      #version 100
      void main() { float sample = 1.0; sample.xyz = vec3(0); }
    ]]
    local problem = first_problem(shader)
    assert.same({ "shader", line }, { problem.code, problem.line })
    assert.not_matches("weft_", problem.message)
  end)
end)

describe("an old shader that does not say its version", function()
  local function errors_of(case)
    local messages = {}
    for _, problem in ipairs(weft.check(graph_of(case))) do
      messages[#messages + 1] = problem.severity == "error" and problem.message or nil
    end
    return messages
  end

  for _, text in ipairs {
    "varying vec2 uv; out vec4 c; void main() { c = uv.xyxy; }",
    "void main() { gl_FragColor = vec4(1); }",
    "uniform sampler2D s; out vec4 c; void main() { c = texture2D(s, vec2(0)); }",
    "float round(float x) { return x; } out vec4 c; void main() { c = vec4(round(0.5)); }",
    "out vec4 c; void main() { vec4 sample = vec4(1); c = sample; }",
    "out vec4 c; void main() { vec4 input = vec4(1); c = input; }",
  } do
    it("is told to, which mends it: " .. text, function()
      local bind = text:find "sampler2D" and { s = "picture" } or {}
      assert.matches("#version, or `#pragma webgl`", errors_of { text, bind = bind }[1])
      assert.same({}, errors_of { "#pragma webgl\n" .. text, bind = bind })
    end)
  end
end)

describe("a varying that no vertex shader writes", function()
  it("is told what there is", function()
    local shader = weft.glsl(WEBGL_1 .. "varying vec2 vUv; void main() { gl_FragColor = vUv.xyxy; }")
    assert.matches('"vUv".*it has "uv"', first_problem(shader).message)
  end)
end)

describe("what GLSL has dropped", function()
  draws("gl_FragData", { 2 }, {
    WEBGL_1
      .. "#extension GL_EXT_draw_buffers : require\nvoid main() { gl_FragData[0] = vec4(1); gl_FragData[1] = vec4(2); }",
    targets = 2,
  })

  it("gl_FragData with any other index than a number is refused, at its line", function()
    local line = kit.here() + 4
    local shader = weft.glsl [[
      #version 120
      void main() {
        for (int i = 0; i < 2; i++) gl_FragData[i] = vec4(i);
      }
    ]]
    assert.same({ "unsupported", line }, { first_problem(shader).code, first_problem(shader).line })
  end)

  draws(
    "gl_FragColor, after a comma",
    { 2 },
    { GLSL_120 .. "void main() { float x; x = 2.0, gl_FragColor = vec4(x); }" }
  )

  draws("WebGL 1's extensions", { 1, 0.5, 0.75 }, {
    "#version 100\n"
      .. [[
      #extension GL_OES_standard_derivatives : enable
      #extension GL_EXT_shader_texture_lod : require
      #extension GL_EXT_frag_depth : enable
      precision mediump float;
      uniform lowp sampler2D map;
      void main() {
        vec2 p = vec2(0.5);
        gl_FragColor = vec4(dFdx(gl_FragCoord.x), texture2DLodEXT(map, p, 0.0).g, texture2DGradEXT(map, p, p, p).b, 0);
        gl_FragDepthEXT = 0.5;
      }
    ]],
    bind = { map = "picture" },
  })

  draws("the old sampling functions", { 0.25, 0.5, 0.75 }, {
    GLSL_120
      .. [[
      #extension GL_ARB_shader_texture_lod : require
      uniform sampler2D map;
      void main() {
        vec2 p = vec2(0.5);
        gl_FragColor = vec4(texture2D(map, p, 1.0).r, texture2DProj(map, vec3(p, 2)).g, texture2DLod(map, p, 0.0).b, 0);
      }
    ]],
    bind = { map = "picture" },
  })

  draws("shadow2D, which gives a vec4", { 1, 0 }, {
    GLSL_120
      .. [[
      uniform sampler2DShadow map;
      void main() { gl_FragColor = vec4(shadow2D(map, vec3(0.5, 0.5, 0.25)).r, shadow2DProj(map, vec4(1, 1, 1.5, 2)).g, 0, 0); }
    ]],
    bind = { map = "depth" },
  })

  draws("invariant and precision statements", { 2 }, {
    WEBGL_1
      .. "precision lowp int; precision lowp sampler2D; invariant varying mediump float level;\n"
      .. "invariant gl_FragCoord, gl_FrontFacing; void main() { gl_FragColor = vec4(level); }",
    vertex = "#version 100\n#pragma STDGL invariant(all)\n"
      .. "attribute highp vec2 corner; invariant varying mediump float level; invariant gl_Position;\n"
      .. "void main() { level = 2.0; gl_Position = vec4(corner, 0, 1); }",
    bind = { corner = "corners" },
  })

  draws("precision words, which desktop GLSL of that time defines away", { 2 }, {
    GLSL_110
      .. "#ifndef GL_ES\n#define mediump\n#define highp\n#endif\nvoid main() { mediump float x = 2.0; gl_FragColor = vec4(x); }",
  })
end)

describe("a variable with no value", function()
  local BODY = "float total; struct S { vec2 v; }; void add(out float x) { x += 1.0; }\n"
    .. "vec4 run() { S s; float list[2], x = 5.0; add(x); for (int i; i < 3; i++) total++; return vec4(total, s.v.y + list[1], x, 0); }\n"
  draws("is zero in WebGL 1", { 3, 0, 1 }, { WEBGL_1 .. BODY .. "void main() { gl_FragColor = run(); }" })
  draws(
    "is zero in WebGL 2",
    { 3, 0, 1 },
    { WEBGL_2 .. BODY .. "out vec4 color; void main() { color = run(); }" }
  )

  draws("is zero in an `out` struct or array, whatever the caller's held", { 1, 2, 3, 4 }, {
    WEBGL_2 .. [[
      out vec4 color;
      struct S { float a; };
      const int N = 2;
      void add(out S s, int N, out highp float[2] list);
      void add(out S s, int N, out highp float[2] list) { s.a += 1.0; list[1] += 2.0; }
      void add(out S list[N], out float last[N], float N) { list[1].a += 3.0; last[0] += N; }
      void hides(out S S) { S.a = 0.0; }
      void main() {
        S s = S(9.0), many[2] = S[](s, s);
        float a[2] = float[](9.0, 9.0), b[2] = a;
        for (int i = 0; i < 2; i++) { add(s, 0, a); add(many, b, 4.0); }
        color = vec4(s.a, a[1], many[1].a, b[0]);
      }
    ]],
  })

  draws("is left alone if it is an array with no size", { 1, 2, 0 }, {
    WEBGL_2
      .. "float a[], zero; float[] b; void main() { a[0] = 1.0; b[1] = 2.0; gl_FragColor = vec4(a[0], b[1], zero, 0); }",
  })

  draws("is left alone in a shader with specialization constants", { 5 }, {
    WEBGL_2
      .. "layout(constant_id = 0) const int N = 3; void main() { float a[N]; a[2] = 5.0; gl_FragColor = vec4(a[2]); }",
  })

  draws("is zero each time round a loop, however it is declared", { 3, 3, 3 }, {
    WEBGL_2 .. [[
      out vec4 color;
      void main() {
        for (int i = 0; i < 3; i++) {
          float[2] list;
          struct { float a; } s;
          color.xy += vec2(++list[1], ++s.a);
          switch (i) { default: float x; color.z += ++x; }
        }
      }
    ]],
  })
end)

describe("an output in WebGL", function()
  draws("starts at zero as gl_FragColor", { 0.5, 0.5, 0.5, 0.5 }, {
    WEBGL_1 .. "void main() { for (int i = 0; i < 4; i++) gl_FragColor += 0.125; }",
  })

  draws("starts at zero as gl_FragData", { 2, 2, 2, 2 }, {
    "#pragma webgl\nvoid main() { gl_FragData[0] += 1.0; gl_FragData[1] += 2.0; }",
    targets = 2,
  })

  draws("starts at zero in a list and as an array", { 3, 3, 3, 3 }, {
    WEBGL_2 .. "out highp vec4 a, b[2]; void main() { a += 1.0; b[0] += 2.0; b[1] += a + b[0]; }",
    targets = 3,
  })

  draws("starts at zero if it is declared after main", { 1, 1, 1, 1 }, {
    WEBGL_2 .. "void add(); void main() { add(); } layout(location = 0) out vec4 o; void add() { o += 1.0; }",
  })

  draws("is zero if nothing writes it", { 0, 0, 0, 0 }, {
    WEBGL_2 .. "out vec4 o, spare; void main() { o += 1.0; }",
    targets = 2,
  })

  draws("starts at zero in a vertex shader", { 2 }, {
    WEBGL_1 .. "varying float level; void main() { gl_FragColor = vec4(level); }",
    vertex = "#version 100\nattribute vec2 corner; varying float level; invariant level;\n"
      .. "void main() { level += 2.0; gl_Position += vec4(corner, 0, 1); }",
    bind = { corner = "corners" },
  })
end)
