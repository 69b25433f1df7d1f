// The coupling parameter of a free-energy run, as a function of the step.
#pragma once

typedef struct {
  double start, per_step, low, high;
} LambdaRamp;

INLINE double lambda_at(LambdaRamp ramp, double step) {
  return fmin(fmax(ramp.start + ramp.per_step * step, ramp.low), ramp.high);
}
