// The centres of pull groups, from the sums over their chunks.
#pragma once

#include "forces/pull/geometry.inc"

// What sum_pull_groups leaves: for each group the point next to which its atoms are imaged, and for each chunk its part
// of the centre's offset from that.
#define CENTRE_PARAMS                                                                               \
  GLOBAL const DevicePullGroup *groups, GLOBAL const float4 *anchors, GLOBAL const float4 *offsets, \
      GLOBAL const DeviceBox *box
#define CENTRE_ARGS groups, anchors, offsets, box

INLINE float3 sum_of_chunks(GLOBAL const DevicePullGroup* group, GLOBAL const float4* offsets) {
  float3 sum = make_float3(0.0f, 0.0f, 0.0f);
  for (int k = 0; k < group->chunk_count; ++k) sum += xyz(offsets[group->first_chunk + k]);
  return sum;
}

// With cosine weighting, a group's sums are of each atom's phasor: its place in the box as a point on the unit circle.
INLINE float3 unit_along(int axis) { return make_float3((float)(axis == 0), (float)(axis == 1), (float)(axis == 2)); }

INLINE float box_length(GLOBAL const DeviceBox* box, int axis) {
  return axis == 0 ? box->xx : axis == 1 ? box->yy : box->zz;
}

INLINE float3 phasor(GLOBAL const DeviceBox* box, int axis, float3 position) {
  const float half_turns = 2.0f * dot(position, unit_along(axis)) / box_length(box, axis);
  return make_float3(cospi(half_turns), sinpi(half_turns), 0.0f);
}

INLINE float3 centre_of(CENTRE_PARAMS, int group) {
  const float3 anchor = xyz(anchors[group]);
  const float3 sum = sum_of_chunks(groups + group, offsets);
  const int axis = OPT_COSINE ? groups[group].cosine_axis : -1;
  if (axis < 0) return anchor + sum;
  const float turns = atan2(sum.y, sum.x) / 6.2831853f;
  return unit_along(axis) * ((turns - floor(turns)) * box_length(box, axis));
}

INLINE float reference_value(const DevicePullCoordinate* coordinate, double time) {
  const double turn = 6.283185307179586;
  const double value = coordinate->initial + coordinate->rate * time;
  return (float)(coordinate->geometry == pull_dihedral ? value - turn * floor(value / turn + 0.5) : value);
}

// Of the two members from `2 * pair` on. Direction-periodic takes the image nearest to where the reference value would
// put the second.
INLINE float3 separation_of(const DevicePullCoordinate* coordinate, GLOBAL const DevicePullGroup* groups, DeviceBox box,
                            int pair, float3 from, float3 to, float reference) {
  const float3 expected =
      from_array(coordinate->direction) * (coordinate->geometry == pull_direction_periodic ? reference : 0.0f);
  if (groups[coordinate->groups[2 * pair]].chunk_count == 0) from = from_array(coordinate->origin);
  return masked(shortest_image(box, to - from - expected), from_array(coordinate->axes)) + expected;
}

INLINE float3 read_vector(GLOBAL const float* values) { return make_float3(values[0], values[1], values[2]); }

INLINE void add_pair_virial(ITEM_PARAM, GLOBAL double* ledger, float3 separation, float3 force) {
  const float d[3] = {separation.x, separation.y, separation.z}, f[3] = {force.x, force.y, force.z};
  for (int k = 0; k < 9; ++k) add_sum(ITEM, ledger, ledger_virial + k, -0.5f * f[k / 3] * d[k % 3]);
}
