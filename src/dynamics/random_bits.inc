// Random numbers as a pure function of seed, step, index and purpose, so that a restart needs no generator state.
#ifndef HWY_TARGET  // Vector code includes this once for each instruction set.
#pragma once
#endif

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

// For a method with a seed of its own. The streams above never reach these counters.
INLINE RandomBits sampling_bits(int64 seed, int64 step_number, int index, int method) {
  return random_bits(seed, step_number, index, 0, -1 - method);
}

// In (0, 1].
INLINE float uniform_from(uint word) { return (float)word * 2.3283064e-10f + 1.1641532e-10f; }

// Three independent normal numbers from four uniform ones (Box and Muller).
INLINE real3 box_muller(real a, real b, real c, real d) {
  const real radius = sqrt(fmax(REAL(0), REAL(-2) * log(a)));
  const real third = sqrt(fmax(REAL(0), REAL(-2) * log(c))) * cospi(REAL(2) * d);
  return make_real3(radius * cospi(REAL(2) * b), radius * sinpi(REAL(2) * b), third);
}
