// What the kernels of the dynamics ask about one atom.
#pragma once

#include "domain/domain.inc"
#include "dynamics/atom_tags.inc"

INLINE float3 zero3() { return make_float3(0.0f, 0.0f, 0.0f); }

INLINE float3 on_free_axes(int tag, float3 a) {
  return make_float3(tag & tag_frozen_x ? 0.0f : a.x, tag & (2 * tag_frozen_x) ? 0.0f : a.y,
                     tag & (4 * tag_frozen_x) ? 0.0f : a.z);
}

// No sound step moves an atom by a nanometre. False for NaN too.
INLINE int is_sound_move(float3 move) { return dot(move, move) < 1.0f; }
