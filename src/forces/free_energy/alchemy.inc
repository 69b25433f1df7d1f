// What both free-energy kernels do with lambda.
#pragma once

#include "domain/keyed_sum.inc"
#include "forces/free_energy/layout.inc"
#include "forces/nonbonded/potential_options.inc"
#include "physics/soft_core.inc"

FLOAT_OPTIONS(OPT_SOFT_LJ, OPT_SOFT_COULOMB, OPT_FALLBACK_SIGMA6, OPT_LEAST_SIGMA6, OPT_COULOMB_CUTOFF, OPT_LJ_CUTOFF,
              OPT_COULOMB_CONSTANT)

#define SHAPE_FROM_OPTIONS \
  { OPT_GAPSYS, OPT_SOFT_POWER, OPT_SOFT_LJ, OPT_SOFT_COULOMB, OPT_FALLBACK_SIGMA6, OPT_LEAST_SIGMA6 }
#define LIMITS_FROM_OPTIONS \
  { OPT_COULOMB_CUTOFF, OPT_LJ_CUTOFF, OPT_COULOMB_CUTOFF, OPT_COULOMB_CONSTANT, OPT_EWALD, OPT_LJ_MESH }

// `foreign` has force_lambda_count values for each state from 1 on.
INLINE float lambda_of(Alchemy alchemy, GLOBAL const float* foreign, GLOBAL const Controls* controls, int state,
                       int kind) {
  if (state > 0) return foreign[(state - 1) * force_lambda_count + kind];
  return (float)lambda_now(controls, lambda_of_charges + kind, alchemy.step_offset);
}

// All lanes of the sub-group call this together. For state 0, both must be zero.
INLINE void add_foreign_sums(ITEM_PARAM, GLOBAL double* ledger, Alchemy alchemy, int state, float energy, float slope) {
  const int entry = state > 0 ? alchemy.first_foreign + 2 * (state - 1) : 0;
  add_subgroup_sum(ITEM, ledger, entry, energy);
  add_subgroup_sum(ITEM, ledger, entry + 1, slope);
}

INLINE PairState pair_state(float c6, float c12, float qq, float mesh_c6) {
  const PairState state = {c6, c12, qq, mesh_c6};
  return state;
}
