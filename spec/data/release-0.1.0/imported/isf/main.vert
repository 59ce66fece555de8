#pragma webgl
#include "isf.glsl"
#include "inputs.glsl"
out vec2 isf_FragNormCoord;
void isf_vertShaderInit() {
  isf_FragNormCoord = vec2(0x32 >> gl_VertexIndex & 1, 0x2c >> gl_VertexIndex & 1);
  gl_Position = vec4(2.0 * isf_FragNormCoord - 1.0, 0, 1);
}
#define main isf_main
#include "shader.vs"
#undef main
void main() { isf_vertShaderInit(); isf_main(); gl_Position.y = -gl_Position.y; gl_Position.z = 0.0; }
