// What the kernels of the dynamics ask about one atom.
#pragma once

#include "domain/domain.inc"
#include "dynamics/atom_tags.inc"

INLINE float3 zero3() { return make_float3(0.0f, 0.0f, 0.0f); }

INLINE double exact_dot(float3 a, float3 b) { return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z; }

INLINE float3 on_free_axes(int tag, float3 a) {
  return make_float3(tag & tag_frozen_x ? 0.0f : a.x, tag & (2 * tag_frozen_x) ? 0.0f : a.y,
                     tag & (4 * tag_frozen_x) ? 0.0f : a.z);
}

INLINE void report_turn(GLOBAL Status* status, int step_offset, int first_atom, int second_atom, float cosine) {
  GLOBAL Turn* turn = &status->open_notes.turn;
  if (atomic_compare_exchange_int(&turn->is_set, 0, 1) != 0) return;
  turn->step_offset = step_offset;
  turn->first_atom = first_atom;
  turn->second_atom = second_atom;
  turn->cosine = cosine;
}

// No sound step moves an atom by a nanometre. False for NaN too.
INLINE int is_sound_move(float3 move) { return dot(move, move) < 1.0f; }
