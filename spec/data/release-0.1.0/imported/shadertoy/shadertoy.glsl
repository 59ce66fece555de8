// What Shadertoy declares.
#define HW_PERFORMANCE 1
uniform vec3 iResolution = vec3(weft_size, 1);
uniform float iTime = weft_time, iGlobalTime = weft_time, iTimeDelta = weft_delta;
uniform float iFrameRate = 1.0 / weft_delta, iSampleRate = 44100.0;
uniform float iChannelTime[4] = float[](weft_time, weft_time, weft_time, weft_time);
uniform int iFrame = weft_frame;
uniform vec4 iMouse, iDate;

vec2 shadertoy_place = gl_FragCoord.xy;
vec3 shadertoy_origin = vec3(0);

vec3 shadertoy_ray(int face) {
  vec2 p = 2.0 * gl_FragCoord.xy / vec2(weft_size) - 1.0;
  float s = face % 2 == 0 ? 1.0 : -1.0;
  vec3 ray = face < 2 ? vec3(s, -p.y, -s * p.x) : face < 4 ? vec3(p.x, s, s * p.y) : vec3(s * p.x, -p.y, s);
  return normalize(ray);
}
