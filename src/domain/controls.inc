// The values that kernels read as they run, so that no plan has to be built again when one of them changes.
#pragma once

#include "physics/lambda_ramp.inc"

// In the order of LambdaKind.
enum {
  lambda_of_masses = 1,
  lambda_of_charges,
  lambda_of_lj,
  lambda_of_bonds,
  lambda_of_restraints,
  lambda_ramp_count = 7,
};

typedef struct {
  int64 step;  // The first of the plan that is running.
  int64 seed;
  double start_time, time_step;
  LambdaRamp lambdas[lambda_ramp_count];
  int lambda_state;  // If the run moves between states, the one that `lambdas` are of.
  int first_row;     // The rows of output that the batch's earlier plans have filled.
} Controls;

INLINE double time_now(GLOBAL const Controls* controls, int step_offset) {
  return controls->start_time + (double)(controls->step + step_offset) * controls->time_step;
}

INLINE double lambda_now(GLOBAL const Controls* controls, int kind, int step_offset) {
  return lambda_at(controls->lambdas[kind], (double)(controls->step + step_offset));
}
