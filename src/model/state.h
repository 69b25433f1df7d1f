#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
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

/// What a module carries from step to step.
struct ModuleState {
  enum class Owner : std::uint8_t {
    simulation,  ///< It stays when the atoms are replaced, as a bias that has been learnt does.
    atoms,       ///< It follows from the atoms' path: it goes with them in an exchange, and is void if they are moved.
  };

  std::vector<double> values;
  Owner owner = Owner::simulation;

  friend bool operator==(const ModuleState&, const ModuleState&) = default;
};

/// All that a restart needs, as it is before the forces of `step` are computed.
struct State {
  std::int64_t step = 0;
  Box box{};
  std::vector<Vec3f> positions;
  std::vector<Vec3f> velocities;  ///< Half a step earlier for leap-frog. Empty stands for zeros.
  CouplingState coupling;
  bool is_restart = false;  ///< It comes from a checkpoint, so nothing is constrained or reset before the first step.
  bool has_drawn_velocities = false;           ///< They have yet to be constrained, even in a restart.
  std::map<std::string, ModuleState> modules;  ///< By the names that they have given to the Registry.
  std::shared_ptr<const Replay> replay;        ///< From a reproducible run, to continue it bit for bit.

  /// For when the atoms have been moved by hand.
  void forget_path() {
    std::erase_if(modules, [](const auto& entry) { return entry.second.owner == ModuleState::Owner::atoms; });
  }
};

}  // namespace octomd
