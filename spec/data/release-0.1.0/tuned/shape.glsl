#pragma once

// Zero while the graph is tuned, since a shape that changes the output is never stored.
uniform float reveal;

vec4 with_shape(float value) { return vec4(value, reveal * vec3(gl_WorkGroupSize)); }
