// Vectors within a molecule that may be longer than half the box.
//
// An atom's entry of Domain::images has in x a number for its piece of the molecule, or 0 if it is not followed. In y
// it has the box vectors that join it to that piece, with ten bits for each, so that entries add up as the images do.
#pragma once

#include "domain/shortest_image.inc"

INLINE int pack_image(float3 counts) {
  // What is not a number must not overflow.
  const float3 few = dot(counts, counts) < 1e4f ? counts : make_float3(0.0f, 0.0f, 0.0f);
  return round_to_int(few.x) + 1024 * (round_to_int(few.y) + 1024 * round_to_int(few.z));
}

INLINE float3 image_vector(DeviceBox box, int image) {
  const uint biased = (uint)image + (512u | 512u << 10 | 512u << 20);
  return box_translation(box, (float)(biased & 1023u) - 512.0f, (float)(biased >> 10 & 1023u) - 512.0f,
                         (float)(biased >> 20 & 1023u) - 512.0f);
}

// `apart` is the position of `to` less that of `from`. Atoms that no bonds join take the shortest image.
INLINE float3 intramolecular_vector(DeviceBox box, float3 apart, int2 from, int2 to) {
  if (from.x == 0 || from.x != to.x) return shortest_image(box, apart);
  return apart + image_vector(box, (int)((uint)to.y - (uint)from.y));
}

// Whether two images of one vector differ. A box vector is at least twice the cut-off.
INLINE bool is_other_image(float3 a, float3 b, float cutoff) { return dot(a - b, a - b) > cutoff * cutoff; }
