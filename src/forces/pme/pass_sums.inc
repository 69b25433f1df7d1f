// Weighs a pass and books its energy.
#pragma once

#include "domain/domain.inc"
#include "forces/pme/pass.inc"

// Without OPT_PERTURBED, `controls` is not read.
INLINE float weight_of(PassShare share, GLOBAL const Controls* controls) {
  return OPT_PERTURBED ? (float)pass_weight(share, controls) : 1.0f;
}

INLINE void add_pass_energy(ITEM_PARAM, GLOBAL double* ledger, PassShare share, float weight, double energy) {
  if (share.energy_entry >= 0) add_sum(ITEM, ledger, share.energy_entry, weight * energy);
  if (share.slope_entry >= 0) add_sum(ITEM, ledger, share.slope_entry, share.weight_slope * energy);
}
