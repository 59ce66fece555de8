-- HLSL's operators, casts and intrinsics give what Microsoft's reference says, whichever compiler reads them.
-- Each case runs twice: with numbers that the compiler knows, and with numbers that only the device does.
local kit = require "spec.kit"
local weft = require "weft"

local PRELUDE = [=[
  RWStructuredBuffer<float4> result;
  RWByteAddressBuffer bytes;
  RWTexture2D<float> image;
  Texture2D<float> ramp;
  RWTexture2D<int> counts;
  int zero;
  struct Mixed { int i; float2 v; float2x2 m; };
  static int calls;
  groupshared uint tally;
  int next() { return ++calls; }
  int sum(int p, int q) { return p + q; }
  void twice(inout float v) { v *= 2; }
  float halve(inout float v, float by = 2) { v /= by; return v; }
  int count() { static int total = 10; return ++total; }
  float spoil(float v) { v = 9; return v; }
  int narrow(float v) { return v; }
  float3 spread(int v) { return v; }
  float2x2 fill(int v) { return v; }
  float which(int v) { return 1; }
  float which(uint v) { return 2; }
  float which(float v) { return 3; }
  void both(out float p, out float q) { p = 1; q = 2; }
  float lit(Mixed p) { return p.i; }
  namespace space { void set(out float v) { v = 7; } }
  struct Counter {
    int n;
    void read(out float v) { v = n; }
    float2 pair() { float2 v = 0; read(v.y); return v; }
    void bump(inout float v) { n++; v += n; }
  };
  static const int SIZE = 1 << 7 % 5;
  static float LATE = fmod(zero - 4, 3);
  static const float2x2 SQUARES = float2x2(1, 2, 3, 4) * float2x2(1, 2, 3, 4);
  static const float2 TABLE[] = { 1, 2, 3, 4, 5, 6 };
  [[vk::constant_id(0)]] const int SETTING = -7;
  RWStructuredBuffer<Mixed> records;
  void give(out float v) { v = 2.5; }
  float4 flat(float2x2 m) { return float4(m[0], m[1]); }
]=]

local NAMES = [[
  const float a = -4.25 ZERO, b = 3 ZERO, h = 0.5 ZERO;
  const int i = -7 ZERO, j = 3 ZERO;
  const uint u = 4000000000u ZERO;
  const bool yes = j == 3;
  const float3 v = float3(a, b, h), w = float3(1 ZERO, -2, 2);
  const int3 n = int3(i, j, 0);
  const float2x2 m = float2x2(1 ZERO, 2, 3, 4), k = float2x2(a, b, h, -1);
  const float3x3 big = float3x3(1 ZERO, 2, 3, 4, 5, 6, 7, 8, 10);
  const float2x3 wide = float2x3(1 ZERO, 2, 3, 4, 5, 6);
]]

local a, b, h = -4.25, 3, 0.5
local exp, log, sqrt = math.exp, math.log, math.sqrt
local LENGTH = sqrt(a * a + b * b + h * h)

-- A case is up to four numbers, as "statements; expression", and then what they must be.
local CASES = {
  remainders = {
    { "fmod(a, b), fmod(-a, -b), fmod(a, -b), fmod(i, j)", -1.25, 1.25, -1.25, -1 },
    { "a % b, -a % -b, a % 2, i % 2.5", -1.25, 1.25, -0.25, -2 },
    { "i % j, -i % -j, i % -j, u % 7", -1, 1, -1, 4000000000 % 7 },
    { "n % 2, i / j", -1, 1, 0, -2 },
    { "v % w, yes % 2", -0.25, 1, 0.5, 1 },
    { "fmod(v, 2), 7 % j", -0.25, 1, 0.5, 1 },
    { "flat(k % m)", -0.25, 1, 0.5, -1 },
    { "int p = i; p %= j; float q = a; q %= b; int2 r = n.xy; r %= 2; p, q, r", -1, -1.25, -1, 1 },
    { "calls = 4; int p = next() % 3; p, calls", 2, 5 },
  },
  operators = {
    { "i >> 1, u >> 30, 1 << (j + 31), i >> (uint)j", -4, 3, 4, -1 },
    { "n << 1, ~i", -14, 6, 0, 6 },
    { "1 << n.yz, n.xy >> (j + 30)", 8, 1, -4, 1 },
    { "i & j, i | j, i ^ j, yes + yes", 1, -5, -6, 2 },
    { "i < u, i < 2u, a < i, u > 1", 0, 0, 0, 1 },
    { "i / 2.0, j / 2, u / j", -3.5, 1, 4000000000 // 3 },
    { "!a, !n", 0, 0, 0, 1 },
    { "v > 0, a && h", 0, 1, 1, 1 },
    { "v == float3(a, 0, h), i != j", 1, 0, 1, 1 },
    { "0 < v, h || 0", 0, 1, 1, 1 },
    { "n * h, yes * h", -3.5, 1.5, 0, 0.5 },
    { "1 / w, j - h", 1, -0.5, 0.5, 2.5 },
    { "2 - n, yes / 2.0", 9, -1, 2, 0.5 },
    { "v * w.xy, v.xy + w", a, -6, a + 1, 1 },
    { "v > 0 ? v : w, yes ? i : h", 1, 3, 0.5, -7 },
    { "n ? 1 : h, h ? 1 : 2", 1, 1, 0.5, 1 },
    { "!yes ? v : 1, !yes ? i : h", 1, 1, 1, 0.5 },
  },
  assignments = {
    { "int p = 10, q = 10, r = 10, s = -1; p *= h; q /= 2.5; r -= h; s += h; p, q, r, s", 5, 4, 9, 0 },
    { "uint2 p = 10; p *= h; int2 q = n.xy; q.yx *= v.yz; p, q", 5, 5, -3, 9 },
    { "int p[3] = { 8, 8, 8 }; calls = 0; p[next()] *= h; p[0], p[1], p[2], calls", 8, 4, 8, 1 },
    { "int p = i, q = 1, r = i; p /= 2u; q <<= j + 31; r >>= 1u; p, q, r", (2 ^ 32 - 7) // 2, 4, -4 },
    {
      "float p = a; p += j; float2 q = v.xy; q /= j - 1; int r = 4; p, q, (r *= h) + 1",
      -1.25,
      a / 2,
      1.5,
      3,
    },
    { "float p = h; p++; float2 q = v.xy; --q; p, q", 1.5, a - 1, 2 },
    { "float2 p = v.xy; twice(p.y); int q; give(q); p, q", a, 6, 2 },
    { "int p = j; twice(p); p", 6 },
  },
  matrices = {
    { "flat(m * m)", 1, 4, 9, 16 },
    { "float2x2 p = m; p *= k; flat(p)", a, 6, 1.5, -4 },
    { "(wide * wide)[1], (2 * wide)._12", 16, 25, 36, 4 },
    { "flat(k / m)", a, 1.5, h / 3, -0.25 },
    { "flat(1 - m * j)", -2, -5, -8, -11 },
    { "flat(12 / m + -m)", 11, 4, 1, -1 },
    { "flat(mul(m, k))", a + 1, 1, 3 * a + 2, 5 },
    { "mul(m, v.yz), mul(v.yz, m)", 4, 11, 4.5, 8 },
    { "mul(wide, w), mul(v, w), mul(n, n)", 3, 6, a - 5, 58 },
    { "mul(w.xy, wide), mul(j, h)", -7, -8, -9, 1.5 },
    { "flat(mul(wide, transpose(wide)))", 14, 32, 32, 77 },
    { "mul(m, wide)[1], mul(2, m)._21", 19, 26, 33, 6 },
    { "mul(m, n.xy), mul(n.xy, m)", -1, -9, 2, -2 },
    { "determinant(m), determinant(big), big._m12, big._31", -2, -3, 6, 7 },
    { "flat(abs(k))", -a, 3, 0.5, 1 },
    { "flat(max(k, m))", 1, 3, 3, 4 },
    { "flat(lerp(m, 3 * m, h))", 2, 4, 6, 8 },
    { "any(m - m), all(m), any(k), all(m - 1)", 0, 1, 1, 0 },
  },
  casts = {
    { "flat((float2x2)0)", 0, 0, 0, 0 },
    { "flat((float2x2)j)", 3, 3, 3, 3 },
    { "flat((float2x2)yes + (float2x2)h)", 1.5, 1.5, 1.5, 1.5 },
    { "calls = 0; float2x2 p = (float2x2)next(); p[1], calls", 1, 1, 1 },
    { "float2x2 p = j, q; q = i; p[0], q[1]", 3, 3, -7, -7 },
    { "flat(j)", 3, 3, 3, 3 },
    { "flat((float2x2)big)", 1, 2, 4, 5 },
    { "float2x2 p = wide; flat(p)", 1, 2, 4, 5 },
    { "flat((float2x2)float4(v, j))", a, b, h, 3 },
    { "flat(float2x2(n.xy, yes, h))", -7, 3, 1, 0.5 },
    { "(float4)m", 1, 2, 3, 4 },
    { "(int)a, (uint)b, (bool)h, (float)u", -4, 3, 1, 4e9 },
    { "(int3)v, (int)u", -4, 3, 0, 4e9 - 2 ^ 32 },
    { "(bool3)n, (uint)i", 1, 1, 0, 2 ^ 32 - 7 },
    { "(float2)n, (float)v, (half)h", -7, 3, a, h },
    { "(float3)j, (int)v", 3, 3, 3, -4 },
    { "2.xx / 4, 1.5.xx", 0, 0, 1.5, 1.5 },
    { "j.xx, v.zx", 3, 3, h, a },
    { "Mixed p = (Mixed)0; p.i, p.v.y, p.m[1]", 0, 0, 0, 0 },
    { "Mixed p = (Mixed)j; p.i, p.v.y, p.m[1]", 3, 3, 3, 3 },
    { "Mixed p = (Mixed)(b + h); p.i, p.v.y, p.m[0]", 3, 3.5, 3.5, 3.5 },
  },
  initializers = {
    { "float2 p[2] = { 1, j, h, 4 }; p[0], p[1]", 1, 3, 0.5, 4 },
    { "float2 p[] = { 1, j, h, 4 }; p[0], p[1]", 1, 3, 0.5, 4 },
    { "float p[4] = { v, j }; p[0], p[1], p[2], p[3]", a, b, h, 3 },
    { "float4 p = { n.xy, v.yz }; p", -7, 3, b, h },
    { "float2x2 p = { v, 1 }; flat(p)", a, b, h, 1 },
    { "float2x2 p = { { 1, j }, n.xy }; flat(p)", 1, 3, -7, 3 },
    { "Mixed p = { a, 1, 2, m }; p.i, p.v, p.m._21", -4, 1, 2, 3 },
    { "calls = 0; int p[3] = { next().xx, next() }; p[0], p[1], p[2], calls", 1, 1, 2, 2 },
  },
  intrinsics = {
    { "abs(a), abs(i), abs(u), sign(a) / 2", -a, 7, 4e9, 0 },
    { "sign(n), sign(u)", -1, 1, 0, 1 },
    { "floor(a), ceil(a), trunc(a), frac(a)", -5, -4, -4, 0.75 },
    { "round(a), round(h), round(b + h), round(-b + h)", -4, 0, 4, -2 },
    { "min(i, h), max(0, h), max(i, j), min(u, 5)", -7, 0.5, 3, 5 },
    { "max(i, 2u), min(2u, i), max(yes, h), clamp(j, 0, 2.5)", 2 ^ 32 - 7, 2, 1, 2.5 },
    { "clamp(v, -1, 1), clamp(i, -2, 2)", -1, 1, 0.5, -2 },
    { "max(0, v), min(j, v).x", 0, 3, 0.5, a },
    { "saturate(v), saturate(j)", 0, 1, 0.5, 1 },
    { "lerp(v, w, h), lerp(0, j, h)", (a + 1) / 2, 0.5, 1.25, 1.5 },
    { "lerp(0, 2, v), lerp(a, b, yes)", 2 * a, 6, 1, 3 },
    { "step(h, v), step(j, i)", 0, 1, 1, 0 },
    { "smoothstep(0, 2, v), smoothstep(1, 5, j)", 0, 1, 0.15625, 0.5 },
    { "mad(a, b, h), mad(i, j, 1), mad(n.xy, h, 1)", a * b + h, -20, -2.5, 2.5 },
    { "sqrt(j), rsqrt(b), rcp(a), rcp(j)", sqrt(3), 1 / sqrt(3), 1 / a, 1 / 3 },
    { "sqrt(sum(j, 1)), length(int2(j, 4)), sqrt(-i), exp2((int)b)", 2, 5, sqrt(7), 8 },
    { "pow(b, h), pow(2, j), pow(v.yz, 2)", sqrt(3), 8, 9, 0.25 },
    { "exp(h), log(b), log2(b), log10(b)", exp(h), log(3), log(3, 2), log(3, 10) },
    { "sin(h), cos(h), tan(h), atan2(a, -b)", math.sin(h), math.cos(h), math.tan(h), math.atan(a, -b) },
    { "asin(h), acos(h), atan(a), degrees(h)", math.asin(h), math.acos(h), math.atan(a), math.deg(h) },
    { "sinh(h) + cosh(h), tanh(h), radians(j)", exp(h), (exp(1) - 1) / (exp(1) + 1), math.rad(3) },
    { "float s, c; sincos(h, s, c); s, c", math.sin(h), math.cos(h) },
    { "float whole; float part = modf(a, whole); part, whole", -0.25, -4 },
    { "int whole; float part = modf(a, whole); part, whole", -0.25, -4 },
    { "float e; float part = frexp(b, e); part, e", 0.75, 2 },
    { "ldexp(b, h), ldexp(a, j), ldexp(v.yz, -1)", 3 * sqrt(2), a * 8, 1.5, 0.25 },
    { "dot(v, w), dot(n, n), dot(n, v), dot(a, b)", a - 5, 58, -7 * a + 9, a * b },
    { "dot(v, 1), dot(1, v), dot(v > 0, 1), dot(v.xy, w)", a + b + h, a + b + h, 2, a - 6 },
    { "cross(v, w), length(v)", 7, h - 2 * a, -2 * a - b, LENGTH },
    { "normalize(w), distance(v, 0)", 1 / 3, -2 / 3, 2 / 3, LENGTH },
    { "length(a), distance(a, b)", -a, b - a },
    { "reflect(v, float3(0, 1, 0))", a, -b, h },
    { "refract(float2(0.6, -0.8), float2(0, 1), h)", 0.3, -sqrt(0.91) },
    { "faceforward(w, v, v)", -1, 2, -2 },
    { "lit(h, h, 2.0)", 1, 0.5, 0.25, 1 },
    { "lit(a, h, 2.0)", 1, 0, 0, 1 },
    { "dst(v.xyzx, w.xyzz)", 1, -6, h, 2 },
    { "any(a), all(0 * j), any(n), all(n)", 1, 0, 1, 0 },
    { "any(v * 0), all(v), any(v > 3), all(h.xx)", 0, 1, 0, 1 },
    { "select(v > 0, v, 9), select(yes, i, h)", 9, 3, 0.5, -7 },
    { "select(n, 1, w), select(!yes, 1, 2)", 1, 1, 2, 2 },
    { "and(v > 0, n), or(h, false)", 0, 1, 0, 1 },
    { "calls = 0; bool p = or(yes, next()); p, calls", 1, 1 },
    { "isnan(a), isinf(a), isfinite(a), isinf(asfloat(0x7F7FFFFD + j))", 0, 0, 1, 1 },
    { "countbits(i), countbits(u), countbits(j) - 3 > 0, reversebits((uint)j) >> 28", 30, 13, 1, 12 },
    { "firstbithigh(u), firstbithigh(i), firstbitlow(u), firstbithigh(j)", 31, 2, 11, 1 },
    { "asuint(h) >> 23, asint(a) < 0, asfloat(asuint(a)), asint(u) < 0", 126, 1, a, 1 },
    { "asfloat(a), asuint(j), asint(i), asfloat(j << 28 | 0xF000000)", a, 3, -7, 0.5 },
    { "f32tof16(h), f16tof32(0x41FD + j), f16tof32(f32tof16(v.xy))", 0x3800, 3, a, b },
    { "D3DCOLORtoUBYTE4(float4(h, 0, 1, 1))", 255, 0, 127, 255 },
  },
  functions = {
    { "int p = j; float q = halve(p); p, q", 1, 1.5 },
    { "count(), count(), spoil(a), a", 11, 12, 9, a },
    { "float p = a; spoil(p); p, narrow(a)", a, -4 },
    { "spread(h + b)", 3, 3, 3 },
    { "flat(fill(j))", 3, 3, 3, 3 },
    { "which(j), which(u), which(h), which(j + u)", 1, 2, 3, 2 },
    { "which(j * h), which(sign(a)), which(j << 1u), which(yes + yes)", 3, 1, 1, 1 },
    { "which(min(j, 2u)), which(abs(j)), which(floor(j)), which(clamp(j, 0, 2u))", 2, 1, 3, 2 },
    { "float3 p = 0; both(p.z, p.x); p", 2, 0, 1 },
    { "calls = 0; float p[3] = { 0, 0, 0 }; twice(p[next()]); calls", 1 },
    { "calls = 0; float2x2 p = next(); p[1], calls", 1, 1, 1 },
    { "calls = 0; float2x2 p; p = next(); p[1], calls", 1, 1, 1 },
    { "calls = 0; float2 p = f16tof32(next().xx); float3 q = next(); q, calls", 2, 2, 2, 2 },
  },
  declarations = {
    { "float2 p = 0; space::set(p.y); p", 0, 7 },
    { "Counter p; p.n = j; int q = 1; p.bump(q); p.pair(), q", 0, 4, 5 },
    { "Mixed p = (Mixed)j; lit(p), lit(h, h, b).z", 3, 0.125 },
    { "float p[SIZE]; p[3] = SIZE; p[3], LATE, SQUARES[1]", 4, -1, 9, 16 },
    { "TABLE[j - 1], SETTING % 3, SETTING >> 1", 5, 6, -1, -4 },
    { "records[1].m = m; records[1].m *= records[1].m; flat(records[1].m)", 1, 4, 9, 16 },
    { "records[2].m = j; records[2].m[1] = 1; mul(records[2].m, v.yz), records[2].m._12", 10.5, 3.5, 3 },
    { "records[3].i = i; records[3].i *= h; records[3].i %= 2; records[3].i", -1 },
    { "int p = 0; for (int q = 0; q % 4 != j; q++) p += q % 2 + 1; p", 4 },
    { "int p = 0; switch (i % j) { case -4 % 3: p = 1; case 5: p += 2; break; default: p = 9; }; p", 3 },
    { "int p = 0; if (h) p++; if (i % 7) p += 2; while (p % 4) p++; p", 4 },
    { "calls = 0; bool p = !yes && next() % 2; p, calls", 0, 0 },
    {
      "calls = 0; bool p = yes || next(), q = yes && next(), r = !yes || calls--; p, q, r, calls",
      1,
      1,
      1,
      0,
    },
    { "int p = 0, q = 0; float r = yes ? p++ : (q += 2) * h; p, q, r", 1, 0, 0 },
    { "float4 p = (float4)0; p.xy = p.zw = j; float q, r; q = r = a; p.xw, q, r", 3, 3, a, a },
    { "uint p = u; p /= -1; int q = i; q *= u > 0; p, q", 0, -7 },
    { "float p = 1e10; uint q = b; (int)(q - 4), (float)(q - 4)", -1, 2 ^ 32 },
    { "16777216.0 + (h + h) - 16777216.0 < 2, (int)(b / 3), (uint)(b * 1e9)", 1, 1, 3e9 },
    { "int2x2 p = int2x2(i, j, 1, 2); p[0], p._22", -7, 3, 2 },
    { "float1 p = a; vector<float, 2> q = p; matrix<float, 2, 2> r = p; q, r[1]", a, a, a, a },
    { "float4x3 p = (float4x3)j; p[3], mul(float4(1, 1, 1, 1), p).z", 3, 3, 3, 12 },
    { "float3x3 p = float3x3(v, w, n); p[2], p._12", -7, 3, 0, b },
  },
  images = {
    { "ramp.Load(int3(1, 0, 0), int2(2 - j, 1)), ramp.Load(0, j - 2), ramp[uint2(1, 0)]", 3, 4, 2 },
    { "uint2 at = 1; image[at] = j; image[at]", 3 },
    { "uint2 at = uint2(1, 0); image[at] = b; twice(image[at]); image[at]", 6 },
    { "uint2 at = uint2(2, 0); counts[at] = 9; counts[at] *= h; counts[at] %= j; counts[at]", 1 },
    { "uint2 at = uint2(3, 0); counts[at] = a; counts[at]++; counts[at]", -3 },
    {
      "uint2 at = 2; int p; InterlockedMin(counts[at], i, p); InterlockedAdd(counts[at], 1u); counts[at], p",
      -6,
      0,
    },
    { "uint2 at = 3; InterlockedCompareStore(counts[at], 0, j); counts[at]", 3 },
    { "float2 p; uint2 q; image.GetDimensions(p.x, p.y); counts.GetDimensions(q.x, q.y); p, q", 8, 4, 8, 4 },
  },
  literals = {
    { "010, 0x10, 1e2, .5f", 8, 16, 100, 0.5 },
    { "0xFFFFFFFF > 0, 0x80000000 >> 31, 4000000000 / 2, 0xFFFFFFFF * h", 1, 1, 2e9, 2 ^ 31 },
    { "1 / 2, 1. / 2, 1.h / 2, 3u / 2", 0, 0.5, 0.5, 1 },
    { "2147483648 > j, -2147483648 < j, u / 0x10000000, (j + 0xFFFFFFFF) / 2", 1, 1, 14, 1 },
  },
  vectors = {
    { "v <= w, h >= 1", 1, 0, 1, 0 },
    { "v != float3(a, 0, h), yes == j", 0, 1, 0, 0 },
    { "n == 0, yes == 1", 0, 0, 1, 1 },
    { "v > 0 && n, yes > h", 0, 1, 0, 1 },
    { "v > 1 || !n, !yes", 0, 1, 1, 0 },
    { "(v > 0) * w, (v > 0).y + h", 0, -2, 2, 1.5 },
    { "(v > 0) & (w > 0), yes | 2", 0, 0, 1, 3 },
    { "n & 5, j | n.z", 1, 1, 0, 3 },
    { "8 | n", -7, 11, 8 },
    { "v[j - 1], big[j - 1][1], big[1].zy", h, 8, 6, 5 },
    { "float4 p = 0; p.zx = v.xy; p.yw += h; p", b, h, a, h },
    { "float2x2 p = m; p._11_22 = v.xy; p[1].x = h; flat(p)", a, 2, h, b },
    { "float2 p = v.xy; p = p.yx; float2 q = v; p, q", b, a, a, b },
    { "float2x2 p = m; p._12_21 = p[0] * 2; flat(p)", 1, 2, 4, 4 },
    { "isnan(v), isinf(v).x", 0, 0, 0, 0 },
    { "min(v, w), min(v, 0).y", a, -2, h, 0 },
    { "step(v, 1), atan2(v, 1).z", 1, 0, 1, math.atan(h) },
    { "pow(2, w), lerp(v, w, v > 0).x", 2, 0.25, 4, a },
    { "clamp(h, v, 4), smoothstep(v, 9, h).z", h, 3, h, 0 },
    { "mad(v, 2, 1), mad(2, v, w).y", 2 * a + 1, 7, 2, 4 },
    { "(1 / m)[0], (m - 1)[1]", 1, 0.5, 2, 3 },
    { "round(v), frac(w).x", -4, 3, 0, 0 },
    { "float2x3 p = (float2x3)big; p[1], p._13", 4, 5, 6, 3 },
    { "float3x2 p = transpose(wide); p[2], p[0]", 3, 6, 1, 4 },
    { "mul(big, float4(w, 1)), (float)m", 3, 6, 11, 1 },
    { "mul(w, (float3x2)big), mul((float2x3)big, w)", 7, 8, 3, 6 },
  },
  buffers = {
    { "uint size; bytes.GetDimensions(size); size", 32 },
    {
      "uint p; bytes.Store(4, 5); bytes.InterlockedAdd(4, 1, p); bytes.InterlockedMax(4, 9); p, bytes.Load(4)",
      5,
      9,
    },
    { "int p; bytes.Store(4, 5); bytes.InterlockedCompareExchange(4, 5, j, p); p, bytes.Load(4)", 5, 3 },
    { "bytes.Store2(0, uint2(5, 6)); bytes.InterlockedCompareStore(4, 6, j); bytes.Load2(0)", 5, 3 },
    { "bytes.Store2(0, j); bytes.Store(8, v.xy); bytes.Load2(0), asfloat(bytes.Load2(8))", 3, 3, a, b },
    { "tally = 3; InterlockedCompareStore(tally, j, 8); InterlockedCompareStore(tally, j, 9); tally", 8 },
    { "calls = 0; bytes.Store2(0, next().xx); bytes.Load2(0), calls", 1, 1, 1 },
  },
}

local NARROW = {
  { "float16_t p = a; float16_t2 q = v.yz; p * q, abs(p), min(p, q.x)", a * b, a * h, -a, a },
  { "float16_t p = h; 1 - p, p * j, rcp(p), saturate(-p)", 0.5, 1.5, 2, 0 },
  { "float16_t(1.5), float16_t2(j, h), (float16_t)yes", 1.5, 3, h, 1 },
  {
    "uint16_t p = j; p << uint16_t(2), p >> 1, uint16_t(0x7784) - p, uint16_t(p - 4)",
    12,
    1,
    0x7781,
    0xFFFF,
  },
  { "uint16_t p = 0x7784; p, uint16_t(0xEF35), uint16_t2(p, 0x8000u)", 0x7784, 0xEF35, 0x7784, 0x8000 },
  { "int16_t p = i; p, abs(p), p % 3, p / int16_t(2)", -7, 7, -1, -3 },
  {
    "uint16_t p = f32tof16(float16_t(h)); p, float16_t(f16tof32(p)), (uint)p, (float16_t)uint16_t(j)",
    0x3800,
    h,
    0x3800,
    3,
  },
  { "int16_t2 p = int16_t2(uint2(j, 5)); p + int16_t2(-1, 0), int2(p.x, int16_t(i))", 2, 5, 3, -7 },
  {
    "float16_t2 p = v.xy; p *= h; p += j; p, p.x < 1 ? float16_t(1) : p.y, dot(p, p)",
    0.875,
    4.5,
    1,
    0.875 ^ 2 + 4.5 ^ 2,
  },
  { "float16_t2 p = (float16_t2)1, q = float16_t2(-1.0, 2.0 / 5.0); p, q", 1, 1, -1, 0.4 },
  { "float16_t2 p = float16_t2(f16tof32(uint2(0x3800, 0x41FD + j))); p, max(p, 1)", h, 3, 1, 3 },
  { "float16_t p = b; p * 2.0h, p % 2, floor(p / 2), -p", 6, 1, 1, -3 },
}

local function run(shader, size)
  local data = kit.result(function(g)
    local result, bytes = g:buffer("result", { bytes = size }), g:buffer("bytes", { bytes = 32, clear = 0 })
    local bind = { result = result, bytes = bytes, zero = 0 }
    bind.records = g:buffer("records", { bytes = 256, clear = 0 })
    bind.ramp = g:image("ramp", { format = "r32f", size = { 2, 2 }, data = string.pack("ffff", 1, 2, 3, 4) })
    bind.image = g:image("image", { format = "r32f", clear = 0 })
    bind.counts = g:image("counts", { format = "r32i", clear = 0 })
    g:compute("pass", { shader = weft.hlsl(PRELUDE .. shader), groups = 1, bind = bind })
    g:output("out", result)
  end)
  return table.move({ string.unpack(("f"):rep(size // 4), data) }, 1, size // 4, 1, {})
end

local function shader_of(cases, zero)
  local lines = { "[numthreads(1, 1, 1)] void main() {", (NAMES:gsub("ZERO", zero)) }
  for at, case in ipairs(cases) do
    local statements, values = case[1]:match "^(.-)([^;]*)$"
    local padding = (", 0"):rep(5 - #case)
    lines[#lines + 1] = ("{ %s result[%d] = float4(%s%s); }"):format(statements, at - 1, values, padding)
  end
  return table.concat(lines, "\n") .. "}"
end

local function mistakes(cases, zero)
  local numbers, wrong = run(shader_of(cases, zero), 16 * #cases), {}
  for at, case in ipairs(cases) do
    for part = 1, #case - 1 do
      local got, wanted = numbers[4 * (at - 1) + part], case[part + 1]
      local is_near = math.abs(got - wanted) <= 1e-3 * math.max(1, math.abs(wanted))
      wrong[#wrong + 1] = not is_near and ("%s: number %d is %g, not %g"):format(case[1], part, got, wanted)
        or nil
    end
  end
  return table.concat(wrong, "\n")
end

for kind, cases in pairs(CASES) do
  describe("HLSL's " .. kind, function()
    it("are right for constants", function()
      assert.equal("", mistakes(cases, ""))
    end)

    it("are right at run time", function()
      assert.equal("", mistakes(cases, "+ zero"))
    end)
  end)
end

describe("HLSL's 16-bit types", function()
  kit.needing("shaderFloat16", "shaderInt16")("convert to and from the others", function()
    assert.equal("", mistakes(NARROW, ""))
    assert.equal("", mistakes(NARROW, "+ zero"))
  end)
end)

describe("HLSL's text", function()
  it("may have apostrophes where it is not compiled", function()
    local shader = [[
      #if 0
      #error it's wrong
      Nor is this anybody's code.
      #endif
      [numthreads(1, 1, 1)] void main() { result[0] = 'A'; }
    ]]
    assert.same({ 65, 65, 65, 65 }, run(shader, 16))
  end)

  it("may define a select of its own", function()
    local shader = [[
      float select(bool c, float p, float q) { return c ? q : p; }
      [numthreads(1, 1, 1)] void main() { result[0] = select(true, 1, 2); }
    ]]
    assert.same({ 2, 2, 2, 2 }, run(shader, 16))
  end)
end)

describe("what glslang cannot be made to do", function()
  local it = select(2, kit.shell "command -v dxc; command -v slangc") == "" and it or function() end

  it("is an error at its line", function()
    local line = kit.here() + 3
    local shader = weft.hlsl [[
      RWByteAddressBuffer o;
      [numthreads(1, 1, 1)] void main() { o.InterlockedMin(0, -1); }
    ]]
    local problem = weft.check(kit.graph(function(g)
      local o = g:buffer("o", { bytes = 4, clear = 0 })
      g:compute("pass", { shader = shader, groups = 1, bind = { o = o } })
      g:output("out", o)
    end))[1]
    assert.same({ "shader", line }, { problem.code, problem.line })
  end)
end)

describe("HLSL's waves", function()
  it("leave a lane's own value out of a prefix", function()
    local shader = [[
      [numthreads(4, 1, 1)] void main(uint id : SV_GroupIndex) {
        result[id] = float4(WaveGetLaneIndex(), WavePrefixSum(3), WavePrefixProduct(2.0), WavePrefixCountBits(true));
      }
    ]]
    local numbers = run(shader, 64)
    for at = 1, 16, 4 do
      local lane = numbers[at]
      assert.same({ 3 * lane, 2 ^ lane, lane }, { table.unpack(numbers, at + 1, at + 3) })
    end
  end)
end)

describe("SV_VertexID and SV_InstanceID", function()
  it("count from 0, whatever the draw's first vertex and instance", function()
    local shader = weft.hlsl [[
      void VS(uint vertex : SV_VertexID, uint instance : SV_InstanceID, out float4 p : SV_Position, out float n : N) {
        p = float4(vertex == 1 ? 3 : -1, vertex == 2 ? 3 : -1, 0, 1);
        n = instance;
      }
      float4 PS(float n : N) : SV_Target { return n; }
    ]]
    local pixels = kit.result(function(g)
      local color = g:image("color", { format = "rgba32f" })
      g:render("pass", {
        vertex = { shader, entry = "VS" },
        fragment = { shader, entry = "PS" },
        color = color,
        draws = { vertices = 3, first = 6, instances = 2, first_instance = 5 },
      })
      g:output("out", color)
    end)
    kit.assert_pixel({ 1, 1, 1, 1 }, pixels, 1, 1)
  end)
end)
