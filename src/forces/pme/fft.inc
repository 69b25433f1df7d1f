// Forward Fourier transforms of a batch of lines by one work-group, in two or three passes through local memory.
//
// A work-item takes one butterfly of one line, and neighbouring work-items take neighbouring lines. The caller loads
// the first pass's inputs and stores the last pass's results, both in natural order, so it can work on them on the
// way. There is no backward transform: for a real result, it is the forward one of the conjugate.
//
// SIZE_RADIX is the largest radix in the file. A table of modes has exp(-2 pi i j/length) in x and y of entry j.
#pragma once

#include "forces/pme/butterflies.inc"
#include "forces/pme/fft_layout.inc"

typedef struct {
  int first_radix, middle_radix, last_radix;
  int lines;
  int length;
  int part_pitch;
} Batch;

INLINE Batch make_batch(int first_radix, int middle_radix, int last_radix, int lines) {
  const int length = first_radix * middle_radix * last_radix;
  const Batch batch = {first_radix, middle_radix, last_radix,
                       lines,       length,       FFT_PART_PITCH(length, first_radix, lines)};
  return batch;
}

// A butterfly of the first or the last pass. Its value r is element `first + r * stride` of the line.
typedef struct {
  int line, first, stride;
} Strand;

INLINE int strand_count(Batch batch, int radix) { return batch.length / radix * batch.lines; }

INLINE Strand make_strand(Batch batch, int radix, uint item) {
  const Strand strand = {(int)(item % batch.lines), (int)(item / batch.lines), batch.length / radix};
  return strand;
}

INLINE float2 root_of(float4 mode) { return make_float2(mode.x, mode.y); }

// For the large primes that a user's grid may have: slow, but right.
INLINE void direct_transform(int radix, float2* v, LOCAL const float4* modes, int mode_stride) {
  float2 inputs[SIZE_RADIX];
  NO_UNROLL
  for (int j = 0; j < radix; ++j) inputs[j] = v[j];
  NO_UNROLL
  for (int k = 0; k < radix; ++k) {
    float2 sum = inputs[0];
    NO_UNROLL
    for (int j = 1; j < radix; ++j) sum = plus(sum, times(inputs[j], root_of(modes[j * k % radix * mode_stride])));
    v[k] = sum;
  }
}

INLINE void transform_values(Batch batch, int radix, float2* v, LOCAL const float4* modes) {
  if (SIZE_RADIX > max_butterfly && radix > max_butterfly) {
    direct_transform(radix, v, modes, batch.length / radix);
  } else {
    butterfly(radix, v);
  }
}

// It reads `modes` only if the radix is above max_butterfly.
INLINE void first_pass(Batch batch, int item, float2* v, LOCAL float2* work, LOCAL const float4* modes) {
  transform_values(batch, batch.first_radix, v, modes);
  UNROLL
  for (int r = 0; r < batch.first_radix; ++r) work[item + r * batch.part_pitch] = v[r];
}

INLINE void twiddle_and_transform(Batch batch, int radix, LOCAL const float2* from, int stride, int turn, float2* v,
                                  LOCAL const float4* modes) {
  v[0] = from[0];
  UNROLL
  for (int r = 1; r < radix; ++r) v[r] = times(from[r * stride], root_of(modes[r * turn]));
  transform_values(batch, radix, v, modes);
}

// All that lies between the first pass and the last, barriers included.
INLINE void middle_pass(ITEM_PARAM, Batch batch, LOCAL float2* work, LOCAL const float4* modes) {
  group_barrier();
  if (batch.middle_radix == 1) return;
  const uint stride = batch.last_radix * batch.lines;
  for (uint item = LOCAL_ID; item < batch.first_radix * stride; item += GROUP_SIZE) {
    const int part = item / stride;
    LOCAL float2* at = work + part * batch.part_pitch + item % stride;
    float2 v[SIZE_RADIX];
    twiddle_and_transform(batch, batch.middle_radix, at, stride, part * batch.last_radix, v, modes);
    UNROLL
    for (int r = 0; r < batch.middle_radix; ++r) at[r * stride] = v[r];
  }
  group_barrier();
}

INLINE void last_pass(Batch batch, Strand strand, float2* v, LOCAL const float2* work, LOCAL const float4* modes) {
  const int piece = batch.middle_radix == 1 ? 0 : (int)((uint)strand.first / batch.first_radix);
  const int part = strand.first - piece * batch.first_radix;
  LOCAL const float2* from = work + part * batch.part_pitch + piece * batch.last_radix * batch.lines + strand.line;
  twiddle_and_transform(batch, batch.last_radix, from, batch.lines, strand.first, v, modes);
}

// For a kernel's prologue. The copy is complete after the barrier that follows the first pass.
INLINE void copy_table(ITEM_PARAM, GLOBAL const float4* table, int count, LOCAL float4* copy) {
  NO_UNROLL
  for (int i = LOCAL_ID; i < count; i += GROUP_SIZE) copy[i] = table[i];
}
