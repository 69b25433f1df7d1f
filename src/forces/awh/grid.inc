// The points of a bias, for the host and the kernels. The last axis runs fastest. Each defines AXIS_COUNT first.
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

INLINE int index_along(GLOBAL const AwhAxis* axis, int point) { return point / axis->stride % axis->count; }

INLINE double within_period(GLOBAL const AwhAxis* axis, double value) {
  return axis->period > 0.0 ? value - axis->period * floor(value / axis->period + 0.5) : value;
}

INLINE double value_along(GLOBAL const AwhAxis* axis, int point) {
  return within_period(axis, axis->origin + (double)index_along(axis, point) * axis->spacing);
}

INLINE int index_in_period(GLOBAL const AwhAxis* axis, int index) {
  return axis->period_count > 0 ? (index % axis->period_count + axis->period_count) % axis->period_count : index;
}

// Where the nearest point would be if the axis went on.
INLINE int open_index(GLOBAL const AwhAxis* axis, double value) {
  if (!(axis->spacing > 0.0)) return 0;
  const double steps = within_period(axis, value - axis->origin) / axis->spacing;
  return index_in_period(axis, (int)(float)floor(fmin(fmax(steps, -1e7), 1e7) + 0.5));
}

INLINE int nearest_point(GLOBAL const AwhShape* shape, const double* values) {
  int point = 0;
  for (int d = 0; d < AXIS_COUNT(shape); ++d) {
    GLOBAL const AwhAxis* axis = shape->axes + d;
    int index = open_index(axis, values[d]);
    const int last = axis->count - 1;
    if (index > last) index = axis->period_count > 0 && axis->period_count - index < index - last ? 0 : last;
    if (index > 0) point += index * axis->stride;
  }
  return point;
}

// The point at a place in the window around `centre`, or -1 if that is off the grid.
INLINE int window_point(GLOBAL const AwhShape* shape, int centre, int place) {
  int point = 0;
  for (int d = AXIS_COUNT(shape) - 1; d >= 0; --d) {
    GLOBAL const AwhAxis* axis = shape->axes + d;
    const int first = axis->reading < 0 ? 0 : index_along(axis, centre) - axis->window / 2;
    const int index = index_in_period(axis, first + place % axis->window);
    if (index < 0 || index >= axis->count) return -1;
    point += index * axis->stride;
    place /= axis->window;
  }
  return point;
}

INLINE double deviation_from(GLOBAL const AwhAxis* axis, int point, double value) {
  return within_period(axis, value - value_along(axis, point));
}

// In kT.
INLINE double umbrella_energy(GLOBAL const AwhShape* shape, int point, const double* values) {
  double energy = 0.0;
  for (int d = 0; d < AXIS_COUNT(shape); ++d) {
    const double deviation = deviation_from(shape->axes + d, point, values[d]);
    energy += 0.5 * shape->axes[d].stiffness * deviation * deviation;
  }
  return energy;
}

// -1 if no axis is of lambda.
INLINE int lambda_state_at(GLOBAL const AwhShape* shape, int point) {
  for (int d = 0; d < AXIS_COUNT(shape); ++d) {
    if (shape->axes[d].reading < 0) return index_along(shape->axes + d, point);
  }
  return -1;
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
