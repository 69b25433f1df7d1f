// Atomic adds to float4s that all lanes of a sub-group make together.
//
// A GPU's cache pays for each 32 bytes that an instruction touches. Without vector atomics, a lane's own three or four
// adds would cost as many times one. So the lanes trade their values, and each instruction adds whole vectors.
#pragma once

#include "domain/domain.inc"

#ifndef VECTOR_ATOMICS
#define VECTOR_ATOMICS 0
#endif
#define LANES_SHARE_ATOMICS \
  (!VECTOR_ATOMICS && !EXACT_SUMS && NATIVE_SHUFFLES && SUBGROUP_WIDTH >= 4 && GROUP_SIZE % SUBGROUP_WIDTH == 0)

// The float4s of local memory that a work-group needs for that: five words for each work-item.
#define EXCHANGE_QUADS (LANES_SHARE_ATOMICS ? GROUP_SIZE / 4 * 5 : 1)

// Adds the first `components` of each lane's value to `sums[index]`. Zeros are left out, and need no valid index.
INLINE void add_across_lanes(ITEM_PARAM, GLOBAL float4* sums, int index, float4 value, int components,
                             LOCAL float4* exchange) {
  const int quarter = (SUBGROUP_WIDTH + 3) / 4;
  LOCAL float4* quads = exchange + SUBGROUP_ID * 5 * quarter;
  // Add k takes the values of the kth quarter of the lanes, whose targets tend to be neighbours.
  LOCAL float* own = (LOCAL float*)quads + (LANE_ID % quarter * 4 + LANE_ID / quarter);
  subgroup_barrier();
  own[0] = value.x;
  own[SUBGROUP_WIDTH] = value.y;
  own[2 * SUBGROUP_WIDTH] = value.z;
  if (components > 3) own[3 * SUBGROUP_WIDTH] = value.w;
  own[4 * SUBGROUP_WIDTH] = int_as_float(index);
  subgroup_barrier();
  const int component = LANE_ID / quarter;
  const float4 v = quads[LANE_ID];
  const float4 to = quads[SUBGROUP_WIDTH + LANE_ID % quarter];
  const float values[4] = {v.x, v.y, v.z, v.w};
  const int indices[4] = {float_as_int(to.x), float_as_int(to.y), float_as_int(to.z), float_as_int(to.w)};
  GLOBAL float4* column = (GLOBAL float4*)((GLOBAL float*)sums + component);
  UNROLL_COLLECTIVE
  for (int k = 0; k < 4; ++k) {
    if (component < components && values[k] != 0.0f) atomic_add_float((GLOBAL float*)(column + indices[k]), values[k]);
  }
}

// As add_force, in the lanes where `adds` holds. All lanes of the sub-group call this together.
INLINE void add_subgroup_forces(ITEM_PARAM, GLOBAL float4* forces, int slot, float3 force, bool adds,
                                LOCAL float4* exchange) {
  if (LANES_SHARE_ATOMICS) {
    add_across_lanes(ITEM, forces, slot, with_w(adds ? force : make_float3(0.0f, 0.0f, 0.0f), 0.0f), 3, exchange);
  } else if (adds) {
    add_force(forces, slot, force);
  }
}
