-- The awkward but valid things that a generated filter may do. A trait has some of these templates:
--
--   declare   GLSL before `shade`
--   use       statements of `shade`, which change its colour
--   include   the text of a file that `declare` includes as $FILE
--   bind, defines, constants, specialize, functions, keys     Lua, for the pass's options
--   reach     how far it reads from the filter's own pixel; 0 by default
--   compute   it needs a filter that does not run as raster
--   version   of the dialect that it selects; `since` is the least that a trait needs
--
-- In a template, $c is the colour and $uv is the parameter of `shade`. Any other $word is a name that nothing
-- else in this filter has, but that other filters use for other things. The capitals are in filter.lua.
local traits = {}

local FAR = math.huge

traits.common = {
  -- Names that shadow others
  {
    declare = "vec4 $f(vec4 $S) { return $S.yzwx * $N; }",
    use = "$c = $f($c) + 0.25 * $READ;",
  },
  {
    declare = "uniform float $gain = $N;\nfloat $f(float $gain) { return $gain * $gain; }",
    use = "$c.x += $f($c.y) * $gain;",
    bind = "$gain = $N",
  },
  { use = "{ vec4 $t = $READ; vec4 $S = $t.wxyz; $c = mix($c, $S, 0.375); }" },
  { use = "{ vec3 $uv = $c.zxy; $c.xyz += $N * $uv; }" },
  {
    declare = "float $f(float x) { return x * $N; }",
    use = "{ float $t = $f($c.x); float $f = $t; $c.y -= $f; }",
  },
  { declare = "vec4 shade(vec4 x) { return x * $N - 0.125; }", use = "$c = shade($c);" },
  { use = "for (int $S = 0; $S < 2; $S++) $c[$S] *= $N;" },
  {
    declare = "struct $Type { vec4 $S; float $uv; float shade; };",
    use = "{ $Type $t = $Type($c, $N, $N); $c = $t.$S * $t.$uv - $t.shade * 0.25; }",
  },

  -- Macros
  { declare = "#define $order wzyx", use = "$c = $c.$order * $N;" },
  { declare = "#define $m(x) ((x) * $N + 0.0625)", use = "$c = $m($m($c));" },
  { declare = "vec4 $f(vec4 x) {\n#define $k $N\n  return x * $k;\n}", use = "$c = $f($c) - 0.25 * $k;" },
  { use = "\n#define $k $N\n  $c.z *= $k;\n#undef $k\n  float $k = $N; $c.w += $k;" },
  {
    declare = "#define $join(x, y) x##y\nfloat $join($f, _joined)(float x) { return $N - x; }",
    use = "$c.y = $join($f, _joined)($c.x);",
  },
  {
    declare = "#if $mode == 1\nconst float $k = $N;\n#elif $mode > 2\nuniform float $k = $N;\n#else\n#define $k $N\n#endif",
    use = "$c *= $k;",
    defines = "$mode = $INDEX",
  },
  { declare = "#ifndef SHARED_FLAG\n#define SHARED_FLAG $N\n#endif", use = "$c.x += SHARED_FLAG;" },
  { declare = "#ifdef SHARED_FLAG\n#define $k 0.5\n#else\n#define $k 1.5\n#endif", use = "$c.y *= $k;" },
  { use = "$c = $expression + $k;", defines = '$expression = "$c.zwxy", $k = $N' },
  {
    declare = "#define $open {\n#define $close }\nfloat $f(float x) $open return x + $N; $close",
    use = "$c.z = $f($c.w);",
  },
  {
    declare = "#define $make(name) float name(float x) { return x * $N; }\n$make($f)",
    use = "$c.x = $f($c.z);",
  },
  {
    declare = "#define $make(name) uniform float name;\n$make($gain)",
    use = "$c *= $gain;",
    bind = "$gain = $N",
  },
  { declare = "#define $fetch(s) vec4(texelFetch(s, weft_pixel, 0))", use = "$c += $fetch($S) * $UNIT;" },
  { declare = "#define $alias $S", use = "$c -= vec4(texture($alias, $uv)) * $UNIT * $N;" },
  { use = "$c.x += 0.01 * float(__LINE__ % 7);" },

  -- Globals and constants
  {
    declare = "float $count = $N;\nfloat $f() { return $count *= 1.25; }",
    use = "$c.x += $f(); $c.y -= $f();",
  },
  {
    declare = "vec4 $kept = vec4(texelFetch($S, weft_pixel, 0)) * $UNIT;",
    use = "$kept.xy += $c.zw; $c = $kept;",
  },
  {
    declare = "vec2 $place = vec2(weft_pixel) / vec2(weft_size), $twice = $N * $place;",
    use = "$c.xy += $twice;",
  },
  { declare = "vec4 $kept;\nvoid $f(vec4 x) { $kept = x * $N; }", use = "$f($c); $c = $kept.yxwz;" },
  { declare = "const float $k = $N, $square = $k * $k;", use = "$c = $c * $k - $square * 0.25;" },
  {
    declare = "const float $table[3] = float[]($N, $N, $N);",
    use = "$c *= $table[(weft_pixel.x + weft_pixel.y) % 3];",
  },
  {
    declare = "float $table[2] = { $N, $N };",
    use = "$table[weft_pixel.x & 1] = $c.x; $c.z = $table[0] - $table[1];",
  },
  { declare = "const mat2 $m = mat2($N, $N, -$N, $N);", use = "$c.yz = $m * $c.xy * 0.5;" },
  { declare = "layout(constant_id = $ID) const float $k = $N;", use = "$c *= $k;" },
  { declare = "layout(constant_id = $ID) const float $k = 1.0;", use = "$c *= $k;", constants = "$k = $N" },
  {
    declare = "layout(constant_id = $ID) const int $count = 1;",
    use = "for (int i = 0; i < $count + 1; i++) $c.x = $c.x * 0.75 + $c.y;",
    constants = "$count = $INDEX",
  },

  -- Structs that other filters have under the same name
  { declare = "struct Item { float $k; vec4 $v; };", use = "Item $t = Item($N, $c); $c = $t.$v * $t.$k;" },
  {
    declare = "struct Part { vec2 $v[$INDEX + 1]; };\nvoid $f(out Part p, vec2 x) { p.$v[$INDEX] = x * $N; }",
    use = "Part $t; $f($t, $c.wx); $c.xy = $t.$v[$INDEX];",
  },

  -- Uniforms and blocks
  { declare = "uniform vec4 $lift = vec4($N, $N, 0.5, 0.25);", use = "$c += 0.25 * $lift;" },
  {
    declare = "uniform float $gain = 9.0, $lift = $N;",
    use = "$c = $c * $gain - $lift;",
    bind = "$gain = $N",
  },
  {
    declare = "uniform float $list[3];",
    use = "$c *= $list[weft_pixel.x % 3];",
    bind = "$list = { $N, $N, $N }",
  },
  { declare = "uniform mat2 $m;", use = "$c.zw = $m * $c.xy * 0.5;", bind = "$m = { $N, $N, $N, $N }" },
  {
    declare = "uniform bool $on;\nuniform ivec2 $at;",
    use = "$c.x += $on ? float($at.x) : 0.5 * float($at.y);",
    bind = "$on = $INDEX > 2, $at = { $INDEX, -1 }",
  },
  {
    declare = "struct Lamp { vec2 $tint; float $k; };\nuniform Lamp $lamps[2];",
    use = "$c.xy = $c.xy * $lamps[weft_pixel.y & 1].$tint + $lamps[1].$k;",
    bind = "$lamps = { { $tint = { $N, $N }, $k = $N }, { $tint = { $N, $N }, $k = $N } }",
  },
  {
    declare = "uniform float $gain;",
    use = "$c *= $gain;",
    bind = "$gain = function(frame) return $N + frame.index / 8 end",
  },
  { declare = "uniform float $gain;", use = "$c *= $gain;", bind = "$gain = $N", specialize = '"$gain"' },
  { declare = "uniform bool $first;", use = "if ($first) $c = $c.yzwx;", bind = "$first = plate.fresh" },
  { use = "$c += weft_time * 1.1 + 0.03 * float(weft_frame);" },
  {
    declare = "uniform Settings { float $gain; vec2 $lift; };",
    use = "$c.xy = $c.xy * $gain + $lift;",
    bind = "$gain = $N, $lift = { $N, $N }",
  },
  {
    declare = "uniform Block { vec4 $v; } $block;",
    use = "$c *= $block.$v;",
    bind = 'Block = g:buffer("$NAME block", { data = string.pack("ffff", $N, $N, $N, $N) })',
  },
  {
    declare = "readonly buffer Table { float $list[]; };",
    since = 310,
    use = "$c.w += $list[weft_pixel.x % $list.length()];",
    bind = 'Table = g:buffer("$NAME table", { data = string.pack("f", $N):rep($INDEX) .. string.pack("f", $N) })',
  },
  {
    declare = "uniform sampler2D $maps[2];",
    use = "$c += 0.5 * texture($maps[0], $uv.yx) - 0.25 * texture($maps[1], $uv);",
    bind = '$maps = { small, plate:sampled { filter = "nearest" } }',
    reach = FAR,
  },

  -- Includes and function tables
  {
    include = "#ifndef HELPERS\n#define HELPERS\nvec4 helper(vec4 x) { return x.yxzw * $N; }\n#endif",
    declare = '#include "$FILE"\n#include "$FILE"',
    use = "$c = helper($c);",
  },
  {
    include = "#pragma once\nuniform float $gain = $N;\nvec4 $f() { return vec4(texelFetch($S, weft_pixel, 0)) * $gain; }",
    declare = '#include "$FILE"',
    use = "$c += $f() * $UNIT;",
  },
  { include = "$c = $c * $N + 0.125;", use = '\n#include "$FILE"\n' },
  { declare = '#include "weft/color.glsl"', use = "$c.w = luminance(finite($c).xyz);" },
  {
    use = "$c = $table(weft_pixel.x % 3, $c);",
    functions = [[$table = { signature = "vec4 $table(vec4 x)",
      weft.glsl "float $f() { return $N; } vec4 $table(vec4 x) { return x * $f(); }",
      weft.glsl "const float $f = $N; vec4 $table(vec4 x) { return x.wzyx + $f; }" }]],
  },

  -- Overloads of built-in functions
  { declare = "float max(float x) { return x * $N; }", use = "$c.x = max(max($c.y), $c.z);" },
  {
    declare = "vec4 texelFetch(vec4 x, ivec2 p, int k) { return x * $N; }",
    use = "$c = texelFetch($c, weft_pixel, 0);",
  },

  -- Control flow
  { use = "if (weft_pixel.x % 3 == 1) return $RESULT;" },
  { use = "for (int i = 0; i < 4; i++) { if ($c[i] > $N) break; if (i == 1) continue; $c[i] += 0.25; }" },
  { use = "for (int i = 0; i < 3; i++) { $c += 0.125 * $READ; if (i > weft_pixel.y) return $RESULT; }" },
  {
    use = "switch (weft_pixel.y % 3) { case 0: $c.x += $N; case 1: $c.y *= $N; break; default: $c -= $READ; }",
  },
  {
    declare = "float $f(float x) { int i = 0; do { if (x < 0.5) return x; x *= 0.5; } while (++i < 3); return -x; }",
    use = "$c.x = $f($c.y);",
  },

  -- Arithmetic that a compiler would merge with a neighbour's
  { use = "$c *= $N;" },
  { use = "$c += $N;" },
  { use = "$c = $c * 1.1 + $READ * 0.3;" },
  { use = "$c = -$c / $N;" },
  { use = "$c = clamp($c, 0.0, 1.0);" },
  { use = "$c = sqrt(abs($c)) * length($uv - 0.5);" },
  { use = "$c.xy += $uv * $N + 0.1 * vec2(weft_pixel);" },
  { use = "$c.xz = vec2($N, $N);" },
  { use = "precise vec4 $t = $c * $N + $c.yzwx; $c = $t;", since = 400 },

  -- Roundabout reads of the filter's own pixel, and questions about an image
  {
    declare = "vec4 $f($SAMPLER s, vec2 p) { return vec4(texture(s, p)); }",
    use = "$c += $f($S, $uv) * $UNIT;",
  },
  {
    declare = "vec4 $inner($SAMPLER $S) { return vec4(texelFetch($S, weft_pixel, 0)); }\n"
      .. "vec4 $f($SAMPLER s) { return $inner(s) * $UNIT; }",
    use = "$c = 0.5 * ($c + $f($S));",
  },
  {
    declare = "uniform sampler2D $other;\nvec4 $f(sampler2D $S) { return texelFetch($S, weft_pixel, 0); }",
    use = "$c += $f($other);",
    bind = "$other = plate",
  },
  { use = "{ vec2 $place = $uv; $c -= 0.5 * vec4(textureLod($S, $place, 0.0)) * $UNIT; }" },
  { use = "$c += vec4(textureLod($S, $uv, 1.5)) * $UNIT;" },
  { use = "$c += vec4(textureGrad($S, $uv, vec2(0.5), vec2(0))) * $UNIT;" },
  { use = "$c -= vec4(texelFetch($S, ivec2(gl_GlobalInvocationID), 0)) * $UNIT * $N;", compute = true },
  {
    declare = "uniform $SAMPLER $twice[2];",
    use = "$c += vec4(texture($twice[1], $uv) + texelFetch($twice[0], weft_pixel, 0)) * $UNIT;",
    bind = "$twice = { $IMAGE, $IMAGE }",
  },
  {
    declare = "struct Place { vec2 $uv; };",
    use = "Place $t = Place($uv); $c += vec4(texture($S, $t.$uv)) * $UNIT;",
  },
  { use = "$c.xy += vec2(textureSize($S, 0)) / 16.0;" },
  { use = "$c.z *= float(textureQueryLevels($S));" },
}

-- These look like reads of the filter's own pixel, or nearly, and are not.
traits.elsewhere = {
  { use = "$uv = $uv.yx; $c += $READ_UV;", reach = FAR },
  { use = "$uv.x += 1.0 / float(weft_size.x); $c += $READ_UV;", reach = FAR },
  { use = "if (weft_pixel.x == 1) $uv *= 0.5; $c += $READ_UV;", reach = FAR },
  { use = "for (int i = 0; i < 2; i++) { $c += $READ_UV; $uv = 1.25 - $uv; }", reach = FAR },
  { use = "{ vec2 $t = $uv; vec2 $uv = 1.5 * $t - 0.5; $c += $READ_UV; }", reach = FAR },
  { declare = "void $f(inout vec2 p) { p.y = 1.0 - p.y; }", use = "$f($uv); $c += $READ_UV;", reach = FAR },
  {
    declare = "vec4 $f(vec2 $uv) { return $READ_UV; }",
    use = "$c += $f($uv) - 0.5 * $f(1.0 - $uv);",
    reach = FAR,
  },
  { use = "$c += vec4(texture($S, $uv.yx)) * $UNIT;", reach = FAR },
  { use = "$c += vec4(texture($S, $uv + 0.25 / vec2(weft_size))) * $UNIT;", reach = FAR },
  { use = "$c += vec4(textureOffset($S, $uv, ivec2(1, -1))) * $UNIT;", reach = FAR },
  { use = "$c += vec4(textureGather($S, $uv + 0.25 / vec2(weft_size))) * $UNIT;", reach = FAR },
  { use = "\n#define $uv $uv.yx\n  $c += $READ_UV;\n#undef $uv\n", reach = FAR },
  { use = "weft_pixel.x = weft_size.x - 1 - weft_pixel.x; $c += $READ_PIXEL;", reach = FAR },
  { declare = "void $f() { weft_pixel /= 2; }", use = "$f(); $c += $READ_PIXEL;", reach = FAR },
  { declare = "vec4 $f(ivec2 weft_pixel) { return $READ_PIXEL; }", use = "$c += $f(ivec2(0));", reach = FAR },
  {
    declare = "vec4 $corner = vec4(texelFetch($S, ivec2(0), 0));",
    use = "$c += $corner * $UNIT;",
    reach = FAR,
  },
  { use = "$c += vec4(texelFetch($S, max(weft_pixel - 1, 0), 0)) * $UNIT;", reach = 1 },
  {
    use = "if (weft_pixel.x > 0) $c += vec4(texelFetchOffset($S, weft_pixel, 0, ivec2(-1, 0))) * $UNIT;",
    reach = 1,
  },
  {
    declare = "uniform ivec2 $step = ivec2(0);",
    use = "$c += vec4(texelFetch($S, max(weft_pixel - $step, 0), 0)) * $UNIT;",
    bind = "$step = function(frame) return { frame.index % 2, 0 } end",
    reach = 1,
  },
  { use = "$c += vec4(texture($S, vec2($uv.x))) * $UNIT;", reach = FAR },
  { use = "$c += vec4(texture($S, weft_pixel.y == 1 ? $uv.yx : $uv)) * $UNIT;", reach = FAR },
  { use = "$c += vec4(textureProj($S, vec3($uv, 2))) * $UNIT;", reach = FAR },
  {
    use = "{ vec2 $t = $uv; $t[weft_pixel.x & 1] = 0.25; $c += vec4(texture($S, $t)) * $UNIT; }",
    reach = FAR,
  },
  {
    use = "{ vec2 $t[2] = vec2[]($uv, $uv.yx); $c += vec4(texture($S, $t[weft_pixel.x & 1])) * $UNIT; }",
    reach = FAR,
  },
  { use = "{ modf(2.0 * $uv, $uv); $c += $READ_UV; }", reach = FAR },
  { use = "$c += vec4(texelFetch($S, ivec2(weft_pixel.x, 0), 0)) * $UNIT;", reach = FAR },
  {
    declare = "uniform $SAMPLER $again;\nvec4 $f($SAMPLER s, vec2 p) { return vec4(texture(s, p)) * $UNIT; }",
    use = "$c += $f($S, $uv) - $f($again, $uv - 0.375);",
    bind = '$again = $IMAGE:sampled { wrap = "repeat" }',
    reach = FAR,
  },
  -- It changes them only after its reads, which no later filter may notice.
  { use = "weft_pixel = ivec2(0); $uv = vec2(0.5); $c.x += $uv.x;", reach = FAR },
}

-- A filter has at most one of these, since a shader that both reads and writes one resource would race.
-- `tally` and `board` are the chain's, so a filter sees what those before it have done to them.
traits.effects = {
  {
    declare = "buffer Tally { uint sums[4]; } $tally;",
    since = 310,
    use = "atomicAdd($tally.sums[weft_pixel.x & 3], $WHOLE);",
    bind = "$tally = tally",
  },
  {
    declare = "buffer Tally { uint $most; };",
    since = 310,
    use = "atomicMax($most, $WHOLE);",
    bind = "Tally = tally",
  },
  {
    declare = "readonly buffer Tally { uvec4 $sums; };",
    since = 310,
    use = "$c += vec4($sums % 16u) / 16.0;",
    bind = "Tally = tally",
  },
  {
    declare = "writeonly uniform image2D $board;\nivec2 $at = weft_pixel;",
    since = 310,
    use = "imageStore($board, $at, $c);",
    bind = "$board = board",
  },
  {
    declare = "uniform image2D $board;\nivec2 $at = weft_size - 1 - weft_pixel;",
    since = 310,
    use = "$c += imageLoad($board, $at); imageStore($board, $at, 0.5 * $c);",
    bind = "$board = board",
    reach = FAR,
  },
  {
    declare = "uniform sampler2D $board;",
    use = "$c += texture($board, 1.0 - $uv);",
    bind = "$board = board",
    reach = FAR,
  },
}

-- Each is the last statement, so that these values are what the image's format has to round.
traits.extremes = {
  { use = "$c *= exp2(float((7 * weft_pixel.x + 13 * weft_pixel.y) % 48 - 30));" },
  { use = "$c = (floor($c * 255.0) + 0.5) / 255.0;" },
  { use = "$c = uintBitsToFloat(floatBitsToUint(mix($c, vec4(1), isnan($c))) & 0xffffe000u | 0x1000u);" },
  {
    -- The infinities, a NaN, minus zero, a subnormal, the largest float, and the edges of a half's range.
    declare = "const uint $bits[10] = uint[](0x7f800000u, 0xff800000u, 0x7fc00000u, 0x80000000u, 0x1234u, 0x7f7fffffu,\n"
      .. "  0x477fe000u, 0x477ff000u, 0x33000000u, 0x387fffffu);",
    use = "if ((weft_pixel.x + weft_pixel.y) % 2 == 0)\n"
      .. "    $c[weft_pixel.y % 4] = uintBitsToFloat($bits[(weft_pixel.x + 3 * weft_pixel.y + $INDEX) % 10]);",
  },
}

-- Each opens the shader.
traits.dialects = {
  {
    declare = "#version 120",
    version = 120,
    use = "vec4 sample = vec4(texture2D($S, $uv)) * $UNIT; $c += sample * $N;",
  },
  { declare = "#version 330 core", version = 330 },
  {
    declare = "#version 450\n#extension GL_EXT_control_flow_attributes : enable",
    use = "[[unroll]] for (int i = 0; i < 2; i++) $c[i] *= $N;",
  },
  {
    declare = "#pragma webgl\nprecision highp float;\nfloat $total;\nfloat round(float x) { return x + $N; }",
    version = 300,
    use = "float buffer; for (int i; i < 2; i++) buffer += $c[i]; $total += buffer; $c.x = round($total);",
  },
}

-- Keys of a pass that bear on when and where it runs.
traits.keys = {
  { keys = "always = true" },
  { keys = 'signal = g:event "$NAME done"' },
  { keys = "once = true" },
}

return traits
