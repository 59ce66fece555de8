#pragma webgl
#include "isf.glsl"
#include "inputs.glsl"
in vec2 isf_FragNormCoord;
#define isf_FragColor gl_FragColor
#define main isf_main
#include "shader.fs"
#undef main
void main() { gl_FragColor = vec4(0); isf_main(); }
