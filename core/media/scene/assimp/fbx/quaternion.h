/* Rotations. */
#ifndef WEFT_MEDIA_SCENE_FBX_QUATERNION_H
#define WEFT_MEDIA_SCENE_FBX_QUATERNION_H

typedef struct quaternion {
  double at[4]; /* x, y, z and w */
} quaternion;

/* The orders count from 0: XYZ, XZY, YZX, YXZ, ZXY, ZYX. The first axis turns first. */
quaternion quaternion_of_degrees(const double angles[3], int order);

/* `second` applies first. */
quaternion quaternion_multiply(quaternion first, quaternion second);
quaternion quaternion_invert(quaternion rotation);

/* Part of the shorter way from one to the other. */
quaternion quaternion_mix(quaternion from, quaternion to, double share);

void quaternion_turn(quaternion rotation, double vector[3]);

#endif
