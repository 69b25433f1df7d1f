// A term of the energy can take several passes over a mesh, such as one for each end state of a free-energy run.
#pragma once

#include "physics/lambda_ramp.inc"

// The share of a pass in one step's forces and sums.
typedef struct {
  LambdaRamp weight;
  int step_offset;
  int energy_entry;  // In the ledger, as is the next; -1 if it is not wanted.
  int slope_entry;
  float weight_slope;  // The derivative of the weight by lambda.
  float background;    // For gromacs_background_shift: the volume times the energy of the neutralising background.
} PassShare;

// The energy E of a background that cancels a net charge goes as 1/V, so its virial is -E/2 on the diagonal. GROMACS
// has -E/V there. This is the difference, which keeps the pressure with the input's own splitting equal to GROMACS's.
INLINE float gromacs_background_shift(float background, float per_volume) {
  return background * per_volume * (0.5f - per_volume);
}
