/*{ "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "amount", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1 },
    { "NAME": "filter", "TYPE": "long", "VALUES": [2, 5], "DEFAULT": 5 },
    { "NAME": "on", "TYPE": "bool", "DEFAULT": true },
    { "NAME": "tint", "TYPE": "color", "DEFAULT": [0.5, 0.25, 0, 1] },
    { "NAME": "wave", "TYPE": "audio", "MAX": 16 }
  ],
  "PASSES": [{ "TARGET": "sum", "PERSISTENT": true, "FLOAT": true }, { "TARGET": "last", "FLOAT": true }]
}*/
#if __VERSION__ <= 120
varying vec2 left;
#else
in vec2 left;
#endif

float round(float x) { return x + 100.0; }

void main() {
  vec4 sample = IMG_THIS_PIXEL(sum);
  if (PASSINDEX == 0) {
    gl_FragColor = sample + amount * IMG_THIS_NORM_PIXEL(inputImage);
    return;
  }
  float zero;
  gl_FragColor = vec4(
    sample.r + zero,
    IMG_NORM_PIXEL(inputImage, left).r + IMG_PIXEL(inputImage, gl_FragCoord.xy).g,
    round(on ? float(filter) : 0.0) + tint.g + IMG_SIZE(wave).x + IMG_THIS_PIXEL(wave).r,
    RENDERSIZE.x + float(FRAMEINDEX) + TIME + TIMEDELTA + step(1970.0, DATE.x));
}
