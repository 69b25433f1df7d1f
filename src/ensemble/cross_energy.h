#pragma once

#include <cstdint>
#include <functional>

#include "engine/evaluator.h"

namespace octomd {

/// The energy of the forces that the host computes, for any atoms and their potential energy. Asking leaves no trace in
/// them.
using BiasEnergy = std::function<double(std::int64_t step, const State& state, double potential)>;

/// One replica's whole potential energy, for the atoms of any replica. It has lists and grids of its own, so the
/// simulation is not disturbed. The arguments must outlive it.
class CrossEnergy {
 public:
  /// `bias` may be empty.
  CrossEnergy(Device& device, const System& system, const RunParams& params, const State& state, PairKernel kernel,
              BiasEnergy bias);

  /// Infinite if this potential has no value there, as for atoms that overlap only here.
  double operator()(std::int64_t step, const State& state);

 private:
  Evaluator evaluator_;
  BiasEnergy bias_;
};

}  // namespace octomd
