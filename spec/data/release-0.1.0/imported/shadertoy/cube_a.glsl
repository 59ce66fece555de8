void mainCubemap(out vec4 O, vec2 U, vec3 from, vec3 ray) { O = vec4(sign(ray) + from, 1); }
