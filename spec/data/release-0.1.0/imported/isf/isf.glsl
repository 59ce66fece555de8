// What an ISF host declares.
uniform int PASSINDEX;
uniform vec4 DATE;
vec2 RENDERSIZE = vec2(weft_size);
float TIME = weft_time, TIMEDELTA = weft_frame == 0 ? 0.0 : weft_delta;
int FRAMEINDEX = weft_frame;

vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 place) { return textureLod(image, place, 0.0); }
vec4 IMG_NORM_PIXEL(sampler2D image, vec2 place, float bias) { return textureLod(image, place, 0.0); }
vec4 IMG_PIXEL(sampler2D image, vec2 place) { return IMG_NORM_PIXEL(image, place / IMG_SIZE(image)); }
vec4 IMG_PIXEL(sampler2D image, vec2 place, float bias) { return IMG_PIXEL(image, place); }
#define IMG_THIS_PIXEL(image) IMG_NORM_PIXEL(image, isf_FragNormCoord)
#define IMG_THIS_NORM_PIXEL(image) IMG_NORM_PIXEL(image, isf_FragNormCoord)
#define texture2DRect IMG_PIXEL
#define vv_FragNormCoord isf_FragNormCoord
#define vv_vertShaderInit isf_vertShaderInit
