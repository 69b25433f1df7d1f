// Sums whose entry differs from lane to lane.
#pragma once

#include "domain/domain.inc"

// Adds each lane's value to its own entry, with one atomic for each distinct entry. A lane whose value is zero needs no
// valid entry. All lanes of the sub-group call this together.
INLINE void add_keyed_sum(ITEM_PARAM, GLOBAL double* sums, int entry, float value) {
  int pending = value != 0.0f;
  for (LaneMask left = subgroup_ballot(pending); left != 0; left = subgroup_ballot(pending)) {
    const int key = subgroup_shuffle_int(entry, first_lane(left));
    const int is_turn = pending && entry == key;
    add_subgroup_sum(ITEM, sums, key, is_turn ? value : 0.0f);
    pending = pending && !is_turn;
  }
}
