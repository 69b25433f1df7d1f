// The distributions that the kernels draw from.
#pragma once

#include "dynamics/random_bits.inc"

// Two independent normal numbers.
INLINE float2 normals_from(uint first, uint second) {
  const float3 normals = box_muller(uniform_from(first), uniform_from(second), 1.0f, 1.0f);
  return make_float2(normals.x, normals.y);
}

INLINE float3 normal_vector(RandomBits bits) {
  return box_muller(uniform_from(bits.word[0]), uniform_from(bits.word[1]), uniform_from(bits.word[2]),
                    uniform_from(bits.word[3]));
}

// The sum of the squares of `count` normal numbers, which need not be whole (Marsaglia and Tsang, ACM TOMS 26, 363).
// It uses the draws from 1 on.
INLINE double chi_squared(double count, int64 seed, int64 step_number, int index, int stream) {
  if (!(count > 0.0)) return 0.0;
  const double shape = 0.5 * count;
  const double mode = shape + (shape < 1.0 ? 1.0 : 0.0) - 1.0 / 3.0;
  // At most one try in twenty fails.
  for (int draw = 1; draw < 64; ++draw) {
    const RandomBits bits = random_bits(seed, step_number, index, stream, draw);
    const double normal = normals_from(bits.word[0], bits.word[1]).x;
    const double root = 1.0 + normal / sqrt(9.0 * mode);
    const double cube = root * root * root;
    if (cube > 0.0 && log(uniform_from(bits.word[2])) < 0.5 * normal * normal + mode * (1.0 - cube + log(cube))) {
      return 2.0 * mode * cube * (shape < 1.0 ? exp(log(uniform_from(bits.word[3])) / shape) : 1.0);
    }
  }
  return count;
}
