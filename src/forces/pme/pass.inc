// A term of the energy can take several passes over a mesh, such as one for each end state of a free-energy run.
#pragma once

#include "domain/controls.inc"

// The share of a pass in one step's forces and sums.
typedef struct {
  int step_offset;
  int energy_entry;  // In the ledger, as is the next; -1 if it is not wanted.
  int slope_entry;
  int lambda_kind;
  float weight_slope;  // The derivative of the weight by lambda: -1 for state A, 1 for B, and otherwise 0.
} PassShare;

INLINE double pass_weight(PassShare share, GLOBAL const Controls* controls) {
  const double lambda = lambda_now(controls, share.lambda_kind, share.step_offset);
  return share.weight_slope > 0.0f ? lambda : share.weight_slope < 0.0f ? 1.0 - lambda : 1.0;
}
