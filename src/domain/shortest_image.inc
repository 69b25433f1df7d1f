// Periodic images of vectors that may span so much of a skewed box that the one in the brick is not the shortest.
#pragma once

#include "domain/domain.inc"

// Whether nearest_image finds every image whose square is below `radius2`.
INLINE int brick_holds(DeviceBox box, float radius2) {
  const float inverse_width = fmax(fmax(box.inverse_xx, box.inverse_yy), box.inverse_zz);
  return radius2 * inverse_width * inverse_width <= 0.25f;
}

INLINE float3 shortest_image(DeviceBox box, float3 d) {
  const float3 in_brick = nearest_image(box, d);
  float3 best = in_brick;
  const int is_rectangular = box.yx == 0.0f && box.zx == 0.0f && box.zy == 0.0f;
  if (is_rectangular || brick_holds(box, dot(in_brick, in_brick))) return best;
  NO_UNROLL
  for (int image = 0; image < 9; ++image) {
    const float c = box.inverse_zz > 0.0f ? (float)(image / 3 - 1) : 0.0f;
    float3 other = in_brick + box_translation(box, 0.0f, (float)(image % 3 - 1), c);
    other.x -= box.xx * rint(other.x * box.inverse_xx);
    if (dot(other, other) < dot(best, best)) best = other;
  }
  return best;
}
