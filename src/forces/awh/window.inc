// The weights that a bias gives to the points around the coordinates' values. One work-group works on a bias.
#pragma once

#include "domain/domain.inc"
#include "domain/group_totals.inc"

// Each step waits for a bias's force. As literals, these leave its kernel a fraction of the instructions and registers.
#define AXIS_COUNT(shape) ((void)(shape), OPT_AXES)
#define LAMBDA_AXIS(shape) ((void)(shape), OPT_LAMBDA_AXIS)
#define IS_PERIODIC(shape, d) ((OPT_PERIODIC_AXES >> (d)) & 1)
#define LAMBDA_COUNT(shape) (OPT_LAMBDA_AXIS < 0 ? 0 : (shape)->lambda_count)
#include "forces/awh/grid.inc"

#define COLUMN(which) (state + column_start(shape, which))
#define FOR_EACH(index, count) for (int index = LOCAL_ID; index < (count); index += GROUP_SIZE)

INLINE void recall_values(GLOBAL const double* work, double* values) {
  for (int d = 0; d < awh_most_axes; ++d) values[d] = work[awh_values + d];
}

INLINE int first_weight(GLOBAL const AwhShape* shape) { return awh_state_energies + 2 * LAMBDA_COUNT(shape); }

#define NO_WEIGHT (-1e30)

// The logarithm of a point's weight, up to a constant.
INLINE double log_weight(GLOBAL const AwhShape* shape, GLOBAL const double* state, GLOBAL const double* work,
                         const double* values, int point) {
  if (point < 0) return NO_WEIGHT;
  double exponent = COLUMN(awh_bias)[point] - umbrella_energy(shape, point, values);
  if (LAMBDA_COUNT(shape) > 0) exponent -= work[awh_state_energies + 2 * lambda_state_at(shape, point)];
  return COLUMN(awh_target)[point] > 0.0 ? exponent : (double)NO_WEIGHT;
}

// Leaves the weights in `work`, where they sum to one, and returns the logarithm of their sum before that.
INLINE double weigh_window(ITEM_PARAM, LOCAL double* scratch, GLOBAL const AwhShape* shape, GLOBAL const double* state,
                           const double* values, GLOBAL double* work) {
  const int centre = nearest_point(shape, values);
  GLOBAL double* weights = work + first_weight(shape);
  double most = NO_WEIGHT;
  FOR_EACH(place, shape->window_size) {
    const double exponent = log_weight(shape, state, work, values, window_point(shape, centre, place));
    weights[place] = exponent;
    most = fmax(most, exponent);
  }
  most = group_most(ITEM, scratch, most);
  double total = 0.0;
  FOR_EACH(place, shape->window_size) {
    weights[place] = weights[place] > NO_WEIGHT ? exp(weights[place] - most) : (double)0.0;
    total += weights[place];
  }
  total = group_total(ITEM, scratch, total);
  FOR_EACH(place, shape->window_size) weights[place] /= total;
  return most + log(total);
}

// That of the umbrella at a point, along an axis.
INLINE double umbrella_force(GLOBAL const AwhShape* shape, int point, const double* values, int d) {
  return -shape->thermal_energy * shape->axes[d].stiffness * deviation_from(shape, d, point, values[d]);
}
