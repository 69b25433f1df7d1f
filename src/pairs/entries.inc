// Reading and writing the entries of the pair lists.
#pragma once

#include "domain/domain.inc"
#include "pairs/layout.inc"

INLINE uint make_entry(int slot, int shift) { return (uint)slot | ((uint)shift << entry_slot_bits); }
INLINE int entry_slot(uint entry) { return (int)(entry & ((1u << entry_slot_bits) - 1u)); }
INLINE int entry_shift(uint entry) { return (int)(entry >> entry_slot_bits); }

INLINE int kind_lj_type(int kind) { return kind & ((1 << kind_type_bits) - 1); }
INLINE int kind_energy_group(int kind) { return kind >> kind_type_bits; }

// What is added to a j-atom's position.
INLINE float3 shift_vector(DeviceBox box, int shift) {
  const uint code = (uint)shift;
  return box_translation(box, (float)(code % 5u) - 2.0f, (float)(code / 5u % 3u) - 1.0f, (float)(code / 15u) - 1.0f);
}

// Fills a sub-group's table of what takes a j-atom into the frame whose origin is `origin`.
INLINE void fill_shift_table(ITEM_PARAM, LOCAL float4* table, DeviceBox box, float3 origin) {
  const float far = 1e5f;
  UNROLL
  for (int first = 0; first <= shift_away; first += SUBGROUP_WIDTH) {
    const int shift = first + LANE_ID;
    const float3 vector = shift == shift_away ? make_float3(far, far, far) : shift_vector(box, shift) - origin;
    if (shift <= shift_away) table[shift] = with_w(vector, 0.0f);
  }
  subgroup_barrier();
}

// The largest size that any cluster needed, from which the host sizes the lists.
INLINE void note_needed(GLOBAL int* needed, int size) {
  if (size > *(volatile GLOBAL int*)needed) atomic_max_int(needed, size);
}
