// From the charges' spectrum [x][kz][ky] to the conjugate of the potential's, in place: a transform along x, the
// Green's function, and the transform back. The last pass of one and the first of the other share their registers.
#pragma once

#include "forces/pme/fft.inc"
#include "forces/pme/green_piece.inc"
#include "forces/pme/highest_waves.inc"
#include "forces/pme/pass_sums.inc"
#include "forces/pme/reciprocal.inc"

FLOAT_OPTIONS(OPT_Z_STRETCH)

#define NX (OPT_X_FIRST * OPT_X_MIDDLE * OPT_X_LAST)

// What a work-group keeps in local memory.
typedef struct {
  LOCAL float4* modes;  // z is 2 pi times the signed frequency, and w undoes the splines' smoothing.
  LOCAL float4* green;  // The coefficients of cubic pieces in |k|.
  LOCAL float4* lines;  // 2 pi times the frequencies along y and z, their w as above, and how often the line counts.
  LOCAL float2* there;
  LOCAL float2* back;
} Scratch;

INLINE Scratch fill_scratch(ITEM_PARAM, int column, GLOBAL const float4* global_tables, GLOBAL const float4* line_table,
                            LOCAL float4* tables, LOCAL float2* work) {
  const int size_there = OPT_X_FIRST * FFT_PART_PITCH(NX, OPT_X_FIRST, OPT_LINES);
  const Scratch scratch = {tables, tables + NX, tables + NX + green_pieces, work, work + size_there};
  // One loop for both sources, so that their loads overlap.
  NO_UNROLL
  for (int i = LOCAL_ID; i < SIZE_TABLES; i += GROUP_SIZE) {
    const int line = i - (NX + green_pieces);
    tables[i] = *(line < 0 ? global_tables + i : line_table + (column * OPT_LINES + line));
  }
  return scratch;
}

// The Green's function G, and -(dG/dk) / k for the virial.
INLINE float2 green_function(LOCAL const float4* table, GreenScales scales, float k2) {
  const float inverse_k = fast_rsqrt(k2);
  const float position = fmin(k2 * inverse_k * scales.pieces_per_wave_number, (float)(green_pieces - 1));
  const int piece = (int)position;
  const float4 c = table[piece];
  const float2 green = green_of_piece(c.x, c.y, c.z, c.w, position - (float)piece, scales.pieces_per_wave_number,
                                      inverse_k, OPT_COULOMB);
  return k2 > 0.0f ? green : make_float2(scales.zero_mode, 0.0f);
}

// Only the potential has the `weight`. Returns the work-item's energy, and adds to `stress` the sum of k (x) k times
// the energy's decay.
INLINE float solve_lines(ITEM_PARAM, int column, GLOBAL float2* spectrum, DeviceBox box, GreenScales scales,
                         float weight, Scratch scratch, Moment* stress) {
  const Batch there = make_batch(OPT_X_FIRST, OPT_X_MIDDLE, OPT_X_LAST, OPT_LINES);
  const Batch back = make_batch(OPT_X_LAST, OPT_X_MIDDLE, OPT_X_FIRST, OPT_LINES);
  const int first_line = column * OPT_LINES;
  float2 v[SIZE_RADIX];

  for (int item = LOCAL_ID; item < strand_count(there, there.first_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(there, there.first_radix, item);
    GLOBAL const float2* from = spectrum + (first_line + strand.line + strand.first * OPT_MODE_PLANE);
    UNROLL
    for (int r = 0; r < there.first_radix; ++r) v[r] = from[r * strand.stride * OPT_MODE_PLANE];
    first_pass(there, item, v, scratch.there, scratch.modes);
  }
  const Reciprocal cell = reciprocal_of(box, OPT_PERIODIC_Z, OPT_Z_STRETCH);
  const float scale = scales.potential_scale * inverse_volume(cell);
  middle_pass(ITEM, there, scratch.there, scratch.modes);

  float energy = 0.0f;
  for (int item = LOCAL_ID; item < strand_count(there, there.last_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(there, there.last_radix, item);
    last_pass(there, strand, v, scratch.there, scratch.modes);
    const float4 line = scratch.lines[strand.line];
    const Sides sides = sides_of(OPT_HIGHEST_WAVES, line.y, line.y < (0.5f - OPT_Z_POINTS) * 3.14159265f);
    // The sides are the outer loop, so that the modes of each are computed side by side.
    float gains[SIZE_RADIX];
    NO_UNROLL
    for (int side = sides.first; side <= sides.last; ++side) {
      const float fy = side > 0 ? fabs(line.x) : line.x;
      const float fz = OPT_HIGHEST_WAVES && side == 0 ? fabs(line.y) : line.y;
      UNROLL
      for (int r = 0; r < there.last_radix; ++r) {
        const int index = strand.first + r * strand.stride;
        const float4 mode = scratch.modes[index];
        const float power = (v[r].x * v[r].x + v[r].y * v[r].y) * (line.w * scales.energy_scale);
        const float fx = side > 0 && 2 * index == NX ? -mode.z : mode.z;
        const float3 k =
            make_float3(fx * cell.ax, fx * cell.ay + fy * cell.by, fx * cell.az + (fy * cell.bz + fz * cell.cz));
        const float2 green =
            scaled(green_function(scratch.green, scales, dot(k, k)), mode.w * (line.z * scale * sides.weight));
        energy += power * green.x;
        add_moment(stress, k, k * (power * green.y));
        gains[r] = side > sides.first ? gains[r] + green.x : green.x;
      }
    }
    UNROLL
    for (int r = 0; r < there.last_radix; ++r) v[r] = scaled(conjugate(v[r]), gains[r] * weight);
    first_pass(back, item, v, scratch.back, scratch.modes);
  }
  middle_pass(ITEM, back, scratch.back, scratch.modes);

  for (int item = LOCAL_ID; item < strand_count(back, back.last_radix); item += GROUP_SIZE) {
    const Strand strand = make_strand(back, back.last_radix, item);
    last_pass(back, strand, v, scratch.back, scratch.modes);
    GLOBAL float2* to = spectrum + (first_line + strand.line + strand.first * OPT_MODE_PLANE);
    UNROLL
    for (int r = 0; r < back.last_radix; ++r) to[r * strand.stride * OPT_MODE_PLANE] = v[r];
  }
  return energy;
}
