// Between a real grid [x][y][z] and its transform along y and z, [x][kz][ky] for ky up to ny/2.
//
// Two neighbours along z make one complex number, so a *column* is two real lines along y, which are parted after
// their common transform. With OPT_WHOLE_PLANES, a work-group has all columns of one x and goes on along z. Without
// it, a work-group has OPT_COLUMNS of them, and z is left to fft_lines.kernel.
#pragma once

#include "forces/pme/charge_grid.inc"
#include "forces/pme/fft.inc"

#define NY (OPT_Y_FIRST * OPT_Y_MIDDLE * OPT_Y_LAST)
#define NZ (OPT_Z_FIRST * OPT_Z_MIDDLE * OPT_Z_LAST)
#define KEPT_KY (NY / 2 + 1)
#define ALL_COLUMNS ((NZ + 1) / 2)
#define GROUPS_PER_PLANE ((ALL_COLUMNS + OPT_COLUMNS - 1) / OPT_COLUMNS)
// Odd pitches keep both directions of `exchange` free of bank conflicts.
#define COLUMN_PITCH (OPT_COLUMNS | 1)
#define KY_PITCH (KEPT_KY | 1)

INLINE Batch batch_along_y() { return make_batch(OPT_Y_FIRST, OPT_Y_MIDDLE, OPT_Y_LAST, OPT_COLUMNS); }
INLINE Batch batch_along_z() { return make_batch(OPT_Z_FIRST, OPT_Z_MIDDLE, OPT_Z_LAST, KEPT_KY); }

// A work-group's share of the grids.
typedef struct {
  int columns, z_count;
  int first_pair, first_mode;
} Share;

// The spectrum starts with the plane that the real grids have at `first_plane`.
INLINE Share share_of_group(uint group, int first_plane) {
  const int x = group / GROUPS_PER_PLANE;
  const int column = group % GROUPS_PER_PLANE * OPT_COLUMNS;
  Share share;
  share.columns = min(OPT_COLUMNS, ALL_COLUMNS - column);
  share.z_count = min(2 * OPT_COLUMNS, NZ - 2 * column);
  share.first_pair = (first_plane + x) * NY * OPT_ROW_PAIRS + column;
  share.first_mode = x * OPT_MODE_PLANE + 2 * column * OPT_MODE_ROW;
  return share;
}

INLINE int has_column(Share share, int column) { return ALL_COLUMNS % OPT_COLUMNS == 0 || column < share.columns; }

// For value r of a strand along z. Written so, all but two of the divisions are of literals.
INLINE int2 column_and_parity(Strand strand, int r) {
  const int offset = r * strand.stride;
  const int near = strand.first + offset % 2;
  return make_int2((near >> 1) + offset / 2, near & 1);
}

// Twice the transform along y of the real line z, from those of the columns in `exchange`, [ky][column].
INLINE float2 parted(LOCAL const float2* exchange, int ky, int column, int is_odd) {
  const float2 a = exchange[ky * COLUMN_PITCH + column];
  const float2 b = conjugate(exchange[(ky == 0 ? 0 : NY - ky) * COLUMN_PITCH + column]);
  return is_odd ? times_i(minus(b, a)) : plus(a, b);
}

// On the way back, `exchange` is [parity of z][column][ky].
INLINE int row_of(int2 z) { return (z.y * OPT_COLUMNS + z.x) * KY_PITCH; }

INLINE float2 joined(LOCAL const float2* exchange, Share share, int ky, int column) {
  const int is_mirrored = 2 * ky > NY;
  const int at = column * KY_PITCH + (is_mirrored ? NY - ky : ky);
  float2 even = make_float2(0.0f, 0.0f);
  float2 odd = even;
  if (has_column(share, column)) even = exchange[at];
  if (NZ % (2 * OPT_COLUMNS) == 0 || 2 * column + 1 < share.z_count) odd = exchange[at + OPT_COLUMNS * KY_PITCH];
  const float2 sum = plus_scaled(even, times_i(odd), is_mirrored ? -1.0f : 1.0f);
  return is_mirrored ? conjugate(sum) : sum;
}

// The result is twice the transform.
INLINE void transform_forward(ITEM_PARAM, Share share, GLOBAL const float2* grid, GLOBAL float2* spectrum,
                              LOCAL float4* modes, LOCAL float2* work, LOCAL float2* exchange) {
  float2 v[SIZE_RADIX];

  const Batch y = batch_along_y();
  for (int item = LOCAL_ID; item < strand_count(y, y.first_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(y, y.first_radix, item);
    if (!has_column(share, strand.line)) continue;
    GLOBAL const float2* pairs = grid + (share.first_pair + strand.first * OPT_ROW_PAIRS + strand.line);
    UNROLL
    for (int r = 0; r < y.first_radix; ++r) v[r] = charges_of_pair(pairs[r * strand.stride * OPT_ROW_PAIRS]);
    first_pass(y, item, v, work, modes);
  }
  middle_pass(ITEM, y, work, modes);
  for (int item = LOCAL_ID; item < strand_count(y, y.last_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(y, y.last_radix, item);
    last_pass(y, strand, v, work, modes);
    UNROLL
    for (int r = 0; r < y.last_radix; ++r)
      exchange[(strand.first + r * strand.stride) * COLUMN_PITCH + strand.line] = v[r];
  }
  group_barrier();

  if (!OPT_WHOLE_PLANES) {
    for (int item = LOCAL_ID; item < share.columns * KEPT_KY; item += GROUP_SIZE) {
      const int column = (uint)item / KEPT_KY;
      const int ky = (uint)item % KEPT_KY;
      GLOBAL float2* to = spectrum + (share.first_mode + 2 * column * OPT_MODE_ROW + ky);
      to[0] = parted(exchange, ky, column, 0);
      if (NZ % 2 == 0 || 2 * column + 1 < share.z_count) to[OPT_MODE_ROW] = parted(exchange, ky, column, 1);
    }
    return;
  }

  const Batch z = batch_along_z();
  for (int item = LOCAL_ID; item < strand_count(z, z.first_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(z, z.first_radix, item);
    UNROLL
    for (int r = 0; r < z.first_radix; ++r) {
      const int2 at = column_and_parity(strand, r);
      v[r] = parted(exchange, strand.line, at.x, at.y);
    }
    first_pass(z, item, v, work, modes + NY);
  }
  middle_pass(ITEM, z, work, modes + NY);
  for (int item = LOCAL_ID; item < strand_count(z, z.last_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(z, z.last_radix, item);
    last_pass(z, strand, v, work, modes + NY);
    GLOBAL float2* to = spectrum + (share.first_mode + strand.first * OPT_MODE_ROW + strand.line);
    UNROLL
    for (int r = 0; r < z.last_radix; ++r) to[r * strand.stride * OPT_MODE_ROW] = v[r];
  }
}

// The spectrum holds the conjugate of the grid's transform. It also clears the charges for the next step: on a large
// grid, that costs more in transform_forward, right behind their loads.
INLINE void transform_back(ITEM_PARAM, Share share, GLOBAL const float2* spectrum, GLOBAL float2* grid,
                           GLOBAL float2* charges, LOCAL float4* modes, LOCAL float2* work, LOCAL float2* exchange) {
  float2 v[SIZE_RADIX];

  if (OPT_WHOLE_PLANES) {
    const Batch z = batch_along_z();
    for (int item = LOCAL_ID; item < strand_count(z, z.first_radix); item += GROUP_SIZE) {
      const Strand strand = make_strand(z, z.first_radix, item);
      GLOBAL const float2* from = spectrum + (share.first_mode + strand.first * OPT_MODE_ROW + strand.line);
      UNROLL
      for (int r = 0; r < z.first_radix; ++r) v[r] = from[r * strand.stride * OPT_MODE_ROW];
      first_pass(z, item, v, work, modes + NY);
    }
    middle_pass(ITEM, z, work, modes + NY);
    for (int item = LOCAL_ID; item < strand_count(z, z.last_radix); item += GROUP_SIZE) {
      const Strand strand = make_strand(z, z.last_radix, item);
      last_pass(z, strand, v, work, modes + NY);
      UNROLL
      for (int r = 0; r < z.last_radix; ++r) exchange[row_of(column_and_parity(strand, r)) + strand.line] = v[r];
    }
  } else {
    for (int item = LOCAL_ID; item < 2 * KEPT_KY; item += GROUP_SIZE) {
      // A work-item takes all even or all odd z, so that many loads are under way at once.
      const int is_odd = item >= KEPT_KY;
      const int ky = item - is_odd * KEPT_KY;
      GLOBAL const float2* from = spectrum + (share.first_mode + is_odd * OPT_MODE_ROW + ky);
      LOCAL float2* to = exchange + (row_of(make_int2(0, is_odd)) + ky);
      UNROLL
      for (int column = 0; column < OPT_COLUMNS; ++column) {
        if (NZ % (2 * OPT_COLUMNS) != 0 && 2 * column + is_odd >= share.z_count) continue;
        to[column * KY_PITCH] = from[2 * column * OPT_MODE_ROW];
      }
    }
  }
  group_barrier();

  const Batch y = batch_along_y();
  for (int item = LOCAL_ID; item < strand_count(y, y.first_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(y, y.first_radix, item);
    UNROLL
    for (int r = 0; r < y.first_radix; ++r)
      v[r] = joined(exchange, share, strand.first + r * strand.stride, strand.line);
    first_pass(y, item, v, work, modes);
  }
  middle_pass(ITEM, y, work, modes);
  for (int item = LOCAL_ID; item < strand_count(y, y.last_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(y, y.last_radix, item);
    if (!has_column(share, strand.line)) continue;
    last_pass(y, strand, v, work, modes);
    const int first_pair = share.first_pair + strand.first * OPT_ROW_PAIRS + strand.line;
    UNROLL
    for (int r = 0; r < y.last_radix; ++r) {
      (grid + first_pair)[r * strand.stride * OPT_ROW_PAIRS] = v[r];
      (charges + first_pair)[r * strand.stride * OPT_ROW_PAIRS] = make_float2(0.0f, 0.0f);
    }
  }
}
