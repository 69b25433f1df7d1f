#pragma once

#include <map>
#include <memory>
#include <utility>

#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"
#include "physics/splitting.h"

namespace octomd {

/// The atoms on each side of a list entry. A pair beyond the list radius is still computed if any other pair of its
/// entry is within it, so larger clusters need less buffer.
struct ClusterShape {
  int i_atoms = 8;
  int j_atoms = 1;
  double lj_excess = 0;  ///< As in ListSettings. Half of the i-atoms then stand for those with LJ.

  auto operator<=>(const ClusterShape&) const = default;
};

/// A temperature that is higher by less than this factor counts as the same.
inline constexpr double temperature_fluctuation = 1.25;

/// The time over which sd's friction forgets a velocity; 0 if some atoms feel none.
double friction_time(const RunParams& params);
/// The highest that a thermostat aims at, or 0 without one.
double highest_reference_temperature(const RunParams& params);
/// The temperature of the whole system, if it has this kinetic energy.
double kinetic_temperature(const System& system, const RunParams& params, double kinetic_energy);
/// The temperature that a run from this state is likely to have.
double expected_temperature(const System& system, const RunParams& params, const State& state);

/// Finds the pair-list radius that keeps the energy drift and the pressure error from missed pairs within
/// PairListParams' tolerances. It is for dynamics with a positive energy tolerance, and keeps no reference.
class BufferEstimator {
 public:
  /// The splitting is used only with CoulombKind::ewald, where its cut-off stands for the Coulomb cut-off.
  /// The density is in atoms per nm^3, where there are any.
  BufferEstimator(const System& system, const RunParams& params, const Splitting& splitting, double temperature,
                  double density);
  BufferEstimator(BufferEstimator&& other) noexcept;
  ~BufferEstimator();

  /// The larger cut-off plus a buffer that is a multiple of 0.001 nm. `lifetime_steps` counts the steps of motion
  /// between building the list and its last use: 9 for a list that is rebuilt every 10 steps. Each answer
  /// takes milliseconds, and is kept.
  double radius(int lifetime_steps, ClusterShape shape = {}) const;

 private:
  double find_radius(int lifetime_steps, ClusterShape shape) const;

  struct Model;
  std::unique_ptr<const Model> model_;
  mutable std::map<std::pair<int, ClusterShape>, double> radii_;
};

}  // namespace octomd
