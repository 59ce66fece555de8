uniform sampler2D inputImage;
#define _inputImage_imgSize IMG_SIZE(inputImage)
#define _inputImage_imgRect vec4(0, 0, IMG_SIZE(inputImage))
#define _inputImage_flip false
uniform float amount;
uniform int filter;
uniform bool on;
uniform vec4 tint;
uniform sampler2D wave;
#define _wave_imgSize IMG_SIZE(wave)
#define _wave_imgRect vec4(0, 0, IMG_SIZE(wave))
#define _wave_flip false
uniform sampler2D sum;
#define _sum_imgSize IMG_SIZE(sum)
#define _sum_imgRect vec4(0, 0, IMG_SIZE(sum))
#define _sum_flip false
uniform sampler2D last;
#define _last_imgSize IMG_SIZE(last)
#define _last_imgRect vec4(0, 0, IMG_SIZE(last))
#define _last_flip false
