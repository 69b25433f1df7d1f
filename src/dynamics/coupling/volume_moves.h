#pragma once

#include <functional>
#include <string>
#include <vector>

#include "dynamics/coupling/baths.h"

namespace octomd {

/// The Monte Carlo barostat (Aqvist, Wennerstrom, Nervall, Bjelic and Brandsdal, Chem. Phys. Lett. 384, 288). A move
/// scales the box and shifts each molecule as a whole. The arguments must outlive it.
class MonteCarloBarostat {
 public:
  MonteCarloBarostat(Domain& domain, const System& system, const RunParams& params);

  /// It follows a step's forces and energies, and `add_forces` must add the tasks that search and compute those again.
  /// The atoms, the forces and the ledger are then those of the state that the move ends in, and the lists are void.
  void add_tasks(Plan& plan, Step step, const std::function<void()>& add_forces);

 private:
  Kernel& kernel(const char* name) const;

  Domain* domain_;
  Buffer<Int2> tours_, ranges_, images_;
  Buffer<Int2> samples_of_atom_;  ///< The start and the end of the `samples_` whose centre stands for its molecule's.
  Buffer<AtomId> samples_;
  Buffer<VolumeMoves> moves_;
  Buffer<VolumeTrial> trial_;
  Buffer<double> memory_, old_sums_;
  Buffer<int> potential_entries_;
  Buffer<Float4> old_positions_, old_forces_;
};

std::vector<std::string> unsupported_volume_moves(const RunParams& params);

}  // namespace octomd
