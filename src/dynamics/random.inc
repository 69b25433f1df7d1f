// Random numbers as a pure function of seed, step, index and purpose, so that a restart needs no generator state.
#pragma once

enum { stream_friction, stream_thermostat, stream_barostat, stream_count };

typedef struct {
  uint word[4];
} RandomBits;

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, SC11).
INLINE RandomBits philox(RandomBits counter, uint64 key) {
  uint key_0 = (uint)key;
  uint key_1 = (uint)(key >> 32);
  UNROLL
  for (int pass = 0; pass < 10; ++pass) {
    const RandomBits next = {
        {mul_hi(0xCD9E8D57u, counter.word[2]) ^ counter.word[1] ^ key_0, 0xCD9E8D57u * counter.word[2],
         mul_hi(0xD2511F53u, counter.word[0]) ^ counter.word[3] ^ key_1, 0xD2511F53u * counter.word[0]}};
    counter = next;
    key_0 += 0x9E3779B9u;
    key_1 += 0xBB67AE85u;
  }
  return counter;
}

INLINE RandomBits random_bits(int64 seed, int64 step_number, int index, int stream, int draw) {
  const RandomBits counter = {
      {(uint)step_number, (uint)((uint64)step_number >> 32), (uint)index, (uint)(draw * stream_count + stream)}};
  return philox(counter, (uint64)seed);
}

// In (0, 1].
INLINE float uniform_from(uint word) { return (float)word * 2.3283064e-10f + 1.1641532e-10f; }

// Two independent normal numbers (Box and Muller).
INLINE float2 normals_from(uint first, uint second) {
  const float radius = sqrt(fmax(0.0f, -2.0f * log(uniform_from(first))));
  const float half_turns = 2.0f * uniform_from(second);
  return make_float2(radius * cospi(half_turns), radius * sinpi(half_turns));
}

INLINE float3 normal_vector(RandomBits bits) {
  const float2 pair = normals_from(bits.word[0], bits.word[1]);
  return make_float3(pair.x, pair.y, normals_from(bits.word[2], bits.word[3]).x);
}

// The sum of the squares of `count` normal numbers, which need not be whole (Marsaglia and Tsang, ACM TOMS 26, 363).
// It uses the draws from 1 on.
INLINE double chi_squared(double count, int64 seed, int64 step_number, int index, int stream) {
  if (!(count > 0.0)) return 0.0;
  const double shape = 0.5 * count;
  const double mode = (shape < 1.0 ? shape + 1.0 : shape) - 1.0 / 3.0;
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
