#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/box.h"

namespace octomd {

struct Replay;

/// The thermostat's and barostat's variables. An empty vector stands for zeros.
struct CouplingState {
  std::vector<double> thermostat_integral;                   ///< For each temperature group, kJ/mol.
  std::vector<double> nose_hoover_xi, nose_hoover_velocity;  ///< Group-major, chain_length for each.
  double barostat_integral = 0;
  Matrix3 box_velocity{};
  Matrix3 box_shape{};  ///< The box's elements relative to box[0].x, where the geometry keeps them fixed.
  Matrix3 previous_pressure{};
  /// For each temperature group, the kinetic tensor of the half step before `step`.
  /// Empty if it has to be computed from the velocities.
  std::vector<Matrix3> half_step_kinetic;
  double half_step_kinetic_slope = 0;  ///< The derivative of their total trace by the lambda of the masses.
  /// Velocity Verlet: the velocities and the chains have had the half kick that needs the forces of `step`.
  bool is_at_full_step = false;

  friend bool operator==(const CouplingState&, const CouplingState&) = default;
};

/// All that a restart needs, as it is before the forces of `step` are computed.
struct State {
  std::int64_t step = 0;
  Box box{};
  std::vector<Vec3f> positions;
  std::vector<Vec3f> velocities;  ///< Half a step earlier for leap-frog. Empty stands for zeros.
  CouplingState coupling;
  bool is_restart = false;  ///< It comes from a checkpoint, so nothing is constrained or reset before the first step.
  std::vector<Vec3> pull_centres;  ///< For `pull-pbc-ref-prev-step-com`: each pull group's centre, a step earlier.
  std::shared_ptr<const Replay> replay;  ///< From a reproducible run, to continue it bit for bit.
};

}  // namespace octomd
