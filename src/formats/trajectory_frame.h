#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/box.h"

namespace octomd {

/// A frame to be written. A field that is empty is left out.
struct FrameView {
  std::int64_t step = 0;  ///< Trajectory formats keep its low 32 bits.
  double time = 0;
  Box box{};
  std::span<const Vec3f> positions, velocities, forces;
  double lambda = 0;
};

/// A frame as it was read. What the file does not hold is empty, or zero for the box.
struct TrajectoryFrame {
  std::optional<std::int64_t> step;
  std::optional<double> time;
  Box box{};
  std::vector<Vec3f> positions, velocities, forces;
};

}  // namespace octomd
