#if __VERSION__ <= 120
varying vec2 left;
#else
out vec2 left;
#endif

void main() {
  isf_vertShaderInit();
  left = isf_FragNormCoord - vec2(1.0 / RENDERSIZE.x, 0);
}
