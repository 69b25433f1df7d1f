#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "dynamics/minimise/landscape.h"
#include "engine/evaluator.h"

namespace octomd {

/// The best structure after `steps` steps. Forces are in kJ/mol/nm.
struct MinimisationProgress {
  std::int64_t steps = 0;
  double potential = 0;
  double max_force = 0;
  AtomId max_force_atom = 0;
  double force_norm = 0;  ///< The root mean square over the atoms.
};

struct MinimisationResult : MinimisationProgress {
  enum class End : std::uint8_t { converged, machine_precision, out_of_steps, stopped };
  End end = End::converged;
};

/// The minimisation that `params.method` asks for. The arguments must outlive it.
class MinimisationRun {
 public:
  /// Evaluates the starting structure, and throws if it cannot be constrained or has no finite forces.
  MinimisationRun(Device& device, const System& system, const RunParams& params, const State& state,
                  std::optional<TileShape> tiles = {});

  /// Reports each step that improves the structure, from the calling thread. The best one is reported once more as
  /// the last, with the number after the last step's, as in GROMACS. `stop` is asked before each step.
  MinimisationResult run(const std::vector<Reporter*>& reporters,
                         const std::function<bool(const MinimisationProgress&)>& stop = {});

 private:
  MinimisationProgress progress(std::int64_t steps) const;
  std::vector<Observable> energies() const;
  void report(const std::vector<Reporter*>& reporters, StepPlace place) const;

  const System* system_;
  const RunParams* params_;
  Box box_;
  Evaluator evaluator_;
  Landscape landscape_;
};

}  // namespace octomd
