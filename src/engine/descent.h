#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "dynamics/minimise/minimiser.h"
#include "engine/evaluator.h"

namespace octomd {

/// The best structure so far. Forces are in kJ/mol/nm.
struct MinimisationProgress {
  std::int64_t step = 0;
  double potential = 0;
  double max_force = 0;
  AtomId max_force_atom = 0;
  double force_norm = 0;  ///< The root mean square over the atoms.
};

/// The minimisation that `params.method` asks for, step by step. The arguments must outlive it.
class Descent {
 public:
  Descent(Device& device, const System& system, const RunParams& params, const State& state,
          std::optional<TileShape> tiles = {}, const std::vector<HostForce*>& host_forces = {});

  /// The potential energies and forces of a structure just as it is. It does not disturb the descent.
  Frame evaluate(const State& state);

  /// Starts anew. It throws if the structure cannot be constrained or has no finite forces. The rest comes after it.
  void start(const State& state);
  /// Returns whether the step has improved the structure.
  bool step();

  bool has_converged() const { return landscape_.base().max_force() < settings_->force_tolerance; }
  /// No move that single precision can make lowers the energy.
  bool is_stuck() const { return is_stuck_; }
  MinimisationProgress progress() const;
  std::vector<Vec3f> positions() const { return landscape_.base_positions(); }
  /// Reports the best structure, from the calling thread.
  void report(StepPlace place, const std::vector<Reporter*>& reporters) const;

 private:
  void load(const State& state);
  std::vector<Observable> energies() const;

  const System* system_;
  const RunParams* params_;
  const Minimisation* settings_;
  Box box_;
  Evaluator evaluator_;
  Landscape landscape_;
  std::unique_ptr<Minimiser> minimiser_;
  std::int64_t step_ = 0;
  bool is_stuck_ = false;
};

}  // namespace octomd
