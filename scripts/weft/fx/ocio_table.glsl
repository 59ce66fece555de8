// All the tables of a transform lie one after another in one image, in rows of 4,096.
#ifndef OCIO_TABLE
#define OCIO_TABLE

uniform sampler2D tables;

struct Table {
  int first;
  int size;  // of a cube, along one side
};

vec4 entry(Table table, int index) {
  int at = table.first + index;
  return texelFetch(tables, ivec2(at & 4095, at >> 12), 0);
}

// What a sampler with no filter would give.
vec4 nearest_entry(Table table, float at) {
  return entry(table, clamp(int(at * float(table.size)), 0, table.size - 1));
}

// A NaN counts as 0.
vec3 within_unit(vec3 value) {
  return clamp(mix(value, vec3(0), isnan(value)), 0.0, 1.0);
}

#endif
