void mainImage(out vec4 O, vec2 U) {
  vec4 buffer = texture(iChannel0, U / iResolution.xy);
  O.r = GAIN * buffer.r + buffer.g;
  O.g = texture(iChannel1, U / iResolution.xy + 1.).g + dFdy(2. * U.y) + texture(iChannel2, vec3(-1, .1, .1)).r;
  O.b = iTime + iTimeDelta * iFrameRate + float(iFrame) + iMouse.x + iChannelResolution[3].y;
  O.b += texelFetch(iChannel3, ivec2(65, 0), 0).r + step(1970., iDate.x);
}
