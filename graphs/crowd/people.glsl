struct Person {
  vec3 feet;
  float height;
  float heading;
  uint outfit;
};

// A person's radius, and the height of a hop, as shares of their height.
const float RADIUS = 0.14, HOP = 0.1;
