#pragma once

float luminance(vec3 light) { return dot(light, vec3(0.2126, 0.7152, 0.0722)); }

// With NaNs and infinities as 0.
vec4 finite(vec4 v) { return mix(mix(v, vec4(0), isnan(v)), vec4(0), isinf(v)); }
