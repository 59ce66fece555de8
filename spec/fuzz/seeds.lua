-- Sound inputs that between them use most of each format.
local containers = require "spec.containers"

local seeds = {}

seeds.shader = {
  [[
#version 330
#extension GL_EXT_control_flow_attributes : enable
#include "common.glsl"
#define TAPS (2 + 1)
#define TWICE(x) ((x) * 2.0)
#if TAPS > 2 && defined(TAPS) || (1 << 3) % 5 == 0x3
uniform float weights[] = float[](0.25, 0.5, 0.25), gain = 1.0;
#elif !defined GL_ES
uniform float gain;
#else
#error no taps
#endif
uniform sampler2D source; /* a comment */
uniform highp mat2 turn = mat2(1.0);
uniform vec3 tint = vec3(1, 0.5, -2 / 3) * 2.0; // another
layout(constant_id = 3) const int STEPS = 2;
vec4 shade(vec2 uv) {
  return texture2D(source, turn * uv) * weights[STEPS] * TWICE(gain) + vec4(tint, half_of(1.0));
}
]],
  [[
#pragma webgl
#ifndef LIGHTS
#define LIGHTS 2
#endif
#undef OTHER
#line 40
struct Light { vec3 place; float power[2]; };
uniform Light lights[LIGHTS];
uniform sampler2D source;
uniform float gain = 1.0;
uniform vec3 tint = { 1, 2, 3 };
float round(float x) { return floor(x + 0.5); }
void split(in vec2 p, out float filter) { filter += p.x; }
vec4 shade(vec2 uv) {
  float sum, parts[2];
  for (int i; i < LIGHTS; i++) split(uv, sum);
  return texture(source, uv) * round(sum) * gain + lights[1].power[0] + tint.x;
}
]],
}

seeds.cube = {
  'TITLE "a"\n# comment\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1 1 2.5\n' .. ("0 0.5 1e0\n"):rep(8),
  "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE -1 1\nLUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 1\n" .. ("1 .5 0\r\n"):rep(11),
  "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n",
}

seeds.isf = {
  [[
/*{ "ISFVSN": "2", "INPUTS": [
  { "NAME": "inputImage", "TYPE": "image" },
  { "NAME": "on", "TYPE": "bool", "DEFAULT": true },
  { "NAME": "mode", "TYPE": "long", "VALUES": [2, 5], "LABELS": ["a", "b"], "DEFAULT": 5 },
  { "NAME": "count", "TYPE": "long", "MIN": 1, "MAX": 9, "DEFAULT": 5 },
  { "NAME": "at", "TYPE": "point2D", "DEFAULT": [30, 2], "MIN": [0, 0], "MAX": [1, 1] },
  { "NAME": "tint", "TYPE": "color", "DEFAULT": [0.5, 0.25, 0, 1] },
  { "NAME": "n", "TYPE": "float", "MIN": 2, "MAX": 4 },
  { "NAME": "wave", "TYPE": "audio", "MAX": 16 }
], "PASSES": [
  { "TARGET": "sum", "PERSISTENT": true, "FLOAT": true, "WIDTH": "max(floor($WIDTH / $n), 1)", "HEIGHT": 2 },
  { "TARGET": "small", "WIDTH": "2 ** 2 - -1 + $on", "HEIGHT": "round(sqrt($HEIGHT) % 7) + log2(4) * ceil($count)" },
  { }
] }*/
void main() { gl_FragColor = IMG_THIS_PIXEL(inputImage) * tint + IMG_THIS_PIXEL(sum) + IMG_THIS_PIXEL(small); }
]],
  [[
/*{ "PERSISTENT_BUFFERS": { "count": { "WIDTH": "$WIDTH / 2", "FLOAT": 1 } },
  "PASSES": [{ "TARGET": "count" }],
  "IMPORTED": { "ramp": { "PATH": "ramp.png" } } }*/
void main() { gl_FragColor = IMG_NORM_PIXEL(count, vv_FragNormCoord) + DATE; }
]],
}

seeds.shadertoy = {
  [[
{ "Shader": { "ver": "0.1", "renderpass": [
  { "type": "common", "code": "float k() { return 1.0; }" },
  { "type": "buffer", "outputs": [{ "id": "4dXGR8", "channel": 0 }], "inputs": [
    { "channel": 0, "type": "buffer", "id": "4dXGR8", "sampler": { "filter": "mipmap", "wrap": "repeat" } },
    { "channel": 1, "ctype": "keyboard", "id": 33 },
    { "channel": 2, "ctype": "volume", "src": "/media/a/v.bin", "id": 39 }
  ], "code": "void mainImage(out vec4 O, vec2 U) { O = texture(iChannel0, U) + k() + iMouse; }" },
  { "type": "image", "inputs": [
    { "channel": 0, "type": "buffer", "id": 257, "filepath": "/media/previz/buffer00.png" },
    { "channel": 1, "type": "texture", "filepath": "/a.png", "sampler": { "vflip": "true", "srgb": "true" } },
    { "channel": 2, "type": "cubemap", "id": "x", "sampler": { "filter": "nearest" } },
    { "channel": 3, "type": "music", "id": "y" }
  ], "code": "void mainImage(out vec4 O, vec2 U) { O = texture(iChannel0, U) + iChannelResolution[1].x; }" },
  { "type": "sound", "code": "" }
] } }
]],
  [[
[{ "renderpass": [
  { "type": "cubemap", "outputs": [{ "id": "4dX3Rr" }],
    "code": "void mainCubemap(out vec4 O, vec2 U, vec3 o, vec3 d) { O = d.xyzz; }" },
  { "type": "image", "inputs": [{ "channel": 0, "type": "cubemap", "id": "4dX3Rr" }],
    "code": "void mainImage(out vec4 O, vec2 U) { O = texture(iChannel0, U.xyy); }" }
] }]
]],
  "#define T iTime\nvoid mainImage(out vec4 O, vec2 U) {\n  float a;\n  O = texture(iChannel1, U / 2.0) + T + iDate + a;\n}\n",
}

seeds.mpv = {
  [[
//!PARAM strength
//!TYPE float
//!MINIMUM 0
//!MAXIMUM 4
0.75

//!PARAM taps
//!TYPE DEFINE
2

//!PARAM mode
//!TYPE ENUM int
soft_mode
hard_mode

//!HOOK LUMA
//!BIND HOOKED
//!SAVE soft
//!DESC blur across
//!WIDTH HOOKED.w 2 /
//!HEIGHT HOOKED.h 3 % 1 +
//!COMPONENTS 1
vec4 hook() { return HOOKED_texOff(taps) + float(mode == hard_mode); }

//!HOOK MAIN
//!BIND HOOKED
//!BIND soft
//!OFFSET -0.5 0.5
//!WHEN strength 0 > OUTPUT.w MAIN.w < ! * mode soft_mode = *
vec4 hook() { return mix(soft_tex(soft_pos), HOOKED_texOff(0), strength); }
]],
  [[
//!TEXTURE GAINS
//!SIZE 2 1
//!FORMAT rgb16f
//!FILTER NEAREST
//!BORDER REPEAT
003c00380034003c00380034

//!TEXTURE SCRATCH
//!SIZE 4 4 2
//!FORMAT r32f
//!STORAGE

//!BUFFER STATE
//!VAR float level[4]
//!VAR mat2 turn;
//!STORAGE

//!HOOK OUTPUT
//!BIND HOOKED
//!BIND GAINS
//!BIND STATE
//!BIND SCRATCH
//!COMPUTE 16 8 8 8
void hook() { imageStore(out_image, ivec2(0), HOOKED_texOff(0) * texture(GAINS, vec2(level[1]))); }
]],
}

-- KEY stands for the key of the graph's shader.
seeds.tuning = {
  [[
{ "format": 1, "devices": { "gpu": {
  "KEY": { "pass": "f", "workgroup": [4, 2, 1], "threads": 4096, "gpu_ms": 0.25 }
} } }
]],
}

seeds.profile = {
  [[
{ "devices": [
  { "name": "a", "memory_gbs": 400, "upload_gbs": 24, "download_gbs": 20.5, "duplex_gbs": 30 },
  { "memory_gbs": 100, "speed": 0.5 }
], "links": [{ "from": 0, "to": 1, "gbs": 50, "direct": true }] }
]],
}

seeds.y4m = {
  "YUV4MPEG2 W4 H2 F30000:1001 Ip A1:1 C420jpeg\n" .. ("FRAME\n" .. ("x"):rep(12)):rep(2),
  "YUV4MPEG2 W3 H1 F25:1 C444p10 XCOLORRANGE=FULL\nFRAME\n" .. ("\1\2"):rep(9),
  "YUV4MPEG2 W1 H1 Cmono\nFRAME\nx",
  "YUV4MPEG2 W1 H1 C444alpha\nFRAME\nxxxx",
}

local dds, ktx2, noise = containers.dds, containers.ktx2, containers.noise

seeds.dds = {
  dds { fourcc = "DXT5", width = 5, height = 3, mips = 3, data = noise(64) },
  dds { dxgi = 96, width = 4, height = 4, cube = true, data = noise(96) },
  dds { dxgi = 98, width = 4, height = 4, layers = 3, mips = 2, alpha = 1, data = noise(96) },
  dds {
    flags = 0x41,
    bits = 16,
    masks = { 0xf00, 0xf0, 0xf, 0xf000 },
    width = 3,
    height = 2,
    slices = 2,
    data = noise(24),
  },
  dds {
    flags = 0x40000,
    bits = 16,
    masks = { 0x1f, 0x3e0, 0xfc00, 0 },
    width = 1,
    height = 2,
    data = noise(8),
  },
}

seeds.ktx2 = {
  ktx2 { vulkan = 29, width = 3, height = 2, transfer = 2, scheme = 2, levels = { noise(18), noise(3) } },
  ktx2 { vulkan = 123, width = 1, height = 1, cube = true, layers = 2, scheme = 3, levels = { noise(48) } },
  ktx2 {
    vulkan = 142,
    width = 5,
    height = 2,
    slices = 2,
    levels = { noise(64) },
    values = { KTXorientation = "luo" },
  },
  ktx2 {
    vulkan = 21,
    width = 2,
    height = 0,
    level_count = 0,
    levels = { noise(4) },
    values = { KTXswizzle = "gr01" },
  },
}

return seeds
