// One thread for each of `count` things. They stand in rows, since a device may allow only
// 65,535 workgroups a side.
layout(local_size_x = 64) in;
uniform uint count;

uint own_index() { return gl_GlobalInvocationID.y * uint(weft_size.x) + gl_GlobalInvocationID.x; }
