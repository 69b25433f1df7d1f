// Reading and writing the entries of the pair lists.
#pragma once

#include "domain/domain.inc"
#include "pairs/layout.inc"

// Half precision takes the atoms of a cluster in *couples*.
enum { couple_count = cluster_size / 2 };

INLINE uint make_entry(int slot, int shift) { return (uint)slot | ((uint)shift << entry_slot_bits); }
INLINE int entry_slot(uint entry) {
  int slot = (int)(entry & ((1u << entry_slot_bits) - 1u));
#if PTX_ARCHITECTURE
  // If it knows the range, the compiler makes each address with four instructions instead of one.
  asm("" : "+r"(slot));
#endif
  return slot;
}
// Left to itself, NVIDIA's compiler works a row's address out anew for each access.
#ifdef __CUDA_ARCH__
#define KEEP_POINTER(pointer) \
  asm("" : "+l"(pointer));    \
  __builtin_assume(__isGlobal(pointer))
#elif PTX_ARCHITECTURE
#define KEEP_POINTER(pointer) asm("" : "+l"(pointer))
#else
#define KEEP_POINTER(pointer)
#endif
INLINE int entry_shift(uint entry) { return (int)(entry >> entry_slot_bits); }

INLINE int kind_lj_type(int kind) { return kind & ((1 << kind_type_bits) - 1); }
INLINE int kind_energy_group(int kind) { return kind >> kind_type_bits; }

// Fills a sub-group's table of what takes a j-atom into the frame whose origin is `origin`, times `scale`.
INLINE void fill_shift_table(ITEM_PARAM, LOCAL float4* table, DeviceBox box, float3 origin, float scale) {
  const float far = 1e4f;  // Half precision holds it.
  UNROLL
  for (int first = 0; first <= shift_away; first += SUBGROUP_WIDTH) {
    const int shift = first + LANE_ID;
    const float3 vector = shift == shift_away ? make_float3(far, far, far) : shift_vector(box, shift) - origin;
    if (shift <= shift_away) table[shift] = with_w(vector * scale, 0.0f);
  }
  subgroup_barrier();
}

INLINE void note_largest(GLOBAL int* largest, int value) {
  if (WITHOUT_PEEKING || value > peek_int(largest)) atomic_max_int(largest, value);
}

// The host sizes the lists by the largest need of any cluster. Most are far below the room, and need not queue at that
// one address.
INLINE void note_needed(GLOBAL int* needed, int size, int room) {
  if (size > room - room / 4) note_largest(needed, size);
}
