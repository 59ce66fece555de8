void mainImage(out vec4 O, vec2 U) {
  float three;
  count(three);
  O = texelFetch(iChannel0, ivec2(U), 0) + vec4(three, U.y, 0, 0);
}
