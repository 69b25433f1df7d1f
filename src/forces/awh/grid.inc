// The points of a bias, for the host and the kernels. The last axis runs fastest. Each first defines
// AXIS_COUNT, LAMBDA_AXIS and IS_PERIODIC, which in kernels are literals.
#pragma once

#include "forces/awh/layout.inc"

INLINE int tensor_size(GLOBAL const AwhShape* shape) { return AXIS_COUNT(shape) * (AXIS_COUNT(shape) + 1) / 2; }
INLINE int column_start(GLOBAL const AwhShape* shape, int column) {
  return awh_header_size + column * shape->point_count;
}
INLINE int level_size(GLOBAL const AwhShape* shape) {
  return awh_block_forces + 2 * AXIS_COUNT(shape) + tensor_size(shape);
}

INLINE int level_start(GLOBAL const AwhShape* shape, int point, int level) {
  return column_start(shape, awh_shared_friction + tensor_size(shape)) +
         (point * awh_block_levels + level) * level_size(shape);
}

INLINE int index_along(GLOBAL const AwhShape* shape, int d, int point) {
  const int line = d == AXIS_COUNT(shape) - 1 ? point : point / shape->axes[d].stride;
  return d == 0 ? line : line % shape->axes[d].count;
}

INLINE double within_period(GLOBAL const AwhShape* shape, int d, double value) {
  const double period = shape->axes[d].period;
  return IS_PERIODIC(shape, d) ? value - period * floor(value / period + 0.5) : value;
}

INLINE double value_along(GLOBAL const AwhShape* shape, int d, int point) {
  return within_period(shape, d, shape->axes[d].origin + (double)index_along(shape, d, point) * shape->axes[d].spacing);
}

INLINE int index_in_period(GLOBAL const AwhShape* shape, int d, int index) {
  const int count = shape->axes[d].period_count;
  return IS_PERIODIC(shape, d) ? (index % count + count) % count : index;
}

// Where the nearest point would be if the axis went on.
INLINE int open_index(GLOBAL const AwhShape* shape, int d, double value) {
  if (!(shape->axes[d].spacing > 0.0)) return 0;
  const double steps = within_period(shape, d, value - shape->axes[d].origin) / shape->axes[d].spacing;
  return index_in_period(shape, d, (int)(float)floor(fmin(fmax(steps, -1e7), 1e7) + 0.5));
}

INLINE int nearest_point(GLOBAL const AwhShape* shape, const double* values) {
  int point = 0;
  for (int d = 0; d < AXIS_COUNT(shape); ++d) {
    GLOBAL const AwhAxis* axis = shape->axes + d;
    int index = open_index(shape, d, values[d]);
    const int last = axis->count - 1;
    if (index > last) index = IS_PERIODIC(shape, d) && axis->period_count - index < index - last ? 0 : last;
    point = point * axis->count + (index > 0 ? index : 0);
  }
  return point;
}

// The point at a place in the window around `centre`, or -1 if that is off the grid.
INLINE int window_point(GLOBAL const AwhShape* shape, int centre, int place) {
  int point = 0;
  for (int d = AXIS_COUNT(shape) - 1; d >= 0; --d) {
    GLOBAL const AwhAxis* axis = shape->axes + d;
    const int first = d == LAMBDA_AXIS(shape) ? 0 : index_along(shape, d, centre) - axis->window / 2;
    const int index = index_in_period(shape, d, first + (d == 0 ? place : place % axis->window));
    if (index < 0 || index >= axis->count) return -1;
    point += index * axis->stride;
    place /= axis->window;
  }
  return point;
}

INLINE double deviation_from(GLOBAL const AwhShape* shape, int d, int point, double value) {
  return within_period(shape, d, value - value_along(shape, d, point));
}

// In kT.
INLINE double umbrella_energy(GLOBAL const AwhShape* shape, int point, const double* values) {
  double energy = 0.0;
  for (int d = 0; d < AXIS_COUNT(shape); ++d) {
    const double deviation = deviation_from(shape, d, point, values[d]);
    energy += 0.5 * shape->axes[d].stiffness * deviation * deviation;
  }
  return energy;
}

// -1 if no axis is of lambda.
INLINE int lambda_state_at(GLOBAL const AwhShape* shape, int point) {
  return LAMBDA_AXIS(shape) < 0 ? -1 : index_along(shape, LAMBDA_AXIS(shape), point);
}

INLINE double log_sum(double a, double b) { return fmax(a, b) + log(1.0 + exp(-fabs(a - b))); }

// An element of this walker's friction tensor: the time integral of the forces' covariance.
INLINE double own_friction(GLOBAL const AwhShape* shape, GLOBAL const double* state, int point, int element) {
  GLOBAL const double* level = state + level_start(shape, point, 0);
  const double weight = level[awh_closed_square_weight];
  return weight > 0.0 ? 0.5 * shape->sample_time * level[awh_block_forces + 2 * AXIS_COUNT(shape) + element] / weight
                      : 0.0;
}

INLINE double friction_at(GLOBAL const AwhShape* shape, GLOBAL const double* state, int point, int element) {
  if (!(state[column_start(shape, awh_target) + point] > 0.0 &&
        state[column_start(shape, awh_total_weight) + point] > 0.0))
    return 0.0;
  return shape->walkers > 1 ? state[column_start(shape, awh_shared_friction + element) + point]
                            : own_friction(shape, state, point, element);
}

// The root of the tensor's determinant, by Cholesky's factors; 0 unless it is positive definite.
INLINE double friction_metric(GLOBAL const AwhShape* shape, GLOBAL const double* state, int point) {
  double factor[awh_most_axes * awh_most_axes];
  double metric = 1.0;
  for (int row = 0; row < awh_most_axes; ++row) {
    for (int column = 0; column <= row && row < AXIS_COUNT(shape); ++column) {
      double rest = friction_at(shape, state, point, row * (row + 1) / 2 + column);
      for (int k = 0; k < column; ++k) rest -= factor[row * awh_most_axes + k] * factor[column * awh_most_axes + k];
      if (column == row && !(rest > 0.0)) return 0.0;
      factor[row * awh_most_axes + column] = column == row ? sqrt(rest) : rest / factor[column * (awh_most_axes + 1)];
      if (column == row) metric *= sqrt(rest);
    }
  }
  return metric;
}
