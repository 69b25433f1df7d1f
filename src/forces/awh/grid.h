#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "physics/host_dialect.h"

namespace octomd::awh {

using int64 = std::int64_t;

#define AXIS_COUNT(shape) (shape)->axis_count
#define LAMBDA_AXIS(shape) (shape)->lambda_axis
#define IS_PERIODIC(shape, d) ((shape)->axes[d].period_count > 0)
#include "forces/awh/grid.inc"
#undef AXIS_COUNT
#undef LAMBDA_AXIS
#undef IS_PERIODIC

/// The size of a bias's entry of State::modules.
inline std::size_t state_size(const AwhShape& shape) { return level_start(&shape, shape.point_count, 0); }

template <typename Values>
auto column(const AwhShape& shape, Values& state, int which) {
  return std::span(state).subspan(column_start(&shape, which), shape.point_count);
}

/// At each point, the logarithm of a column's exponential after the umbrellas have blurred it. Points outside the
/// target do not count, and get 0.
std::vector<double> convolved(const AwhShape& shape, std::span<const double> state, int which);

}  // namespace octomd::awh
