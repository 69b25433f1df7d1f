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
} PassShare;
