// Weighs a pass and books its energy.
#pragma once

#include "domain/domain.inc"
#include "forces/pme/pass.inc"

// Without OPT_PERTURBED, `batch_start` is not read.
INLINE float weight_of(PassShare share, GLOBAL const int64* batch_start) {
  return OPT_PERTURBED ? (float)lambda_at(share.weight, (double)(*batch_start + share.step_offset)) : 1.0f;
}

INLINE void add_pass_energy(ITEM_PARAM, GLOBAL double* ledger, PassShare share, float weight, double energy) {
  if (share.energy_entry >= 0) add_sum(ITEM, ledger, share.energy_entry, weight * energy);
  if (share.slope_entry >= 0) add_sum(ITEM, ledger, share.slope_entry, share.weight_slope * energy);
}
