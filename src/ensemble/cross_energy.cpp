#include "ensemble/cross_energy.h"

#include <cmath>
#include <limits>
#include <utility>

#include "base/error.h"
#include "forces/nonbonded/kernel_choice.h"

namespace octomd {

CrossEnergy::CrossEnergy(Device& device, const System& system, const RunParams& params, const State& state,
                         PairKernel kernel, BiasEnergy bias)
    : evaluator_(device, system, params, state, choose_tiles(device, kernel)), bias_(std::move(bias)) {}

double CrossEnergy::operator()(std::int64_t step, const State& state) {
  constexpr double impossible = std::numeric_limits<double>::infinity();
  double energy = 0;
  try {
    evaluator_.load(state, step);
    energy = evaluator_.domain().ledger.potential(evaluator_.evaluate());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unstable) throw;
    return impossible;
  }
  if (bias_) energy += bias_(step, state, energy);
  return std::isfinite(energy) ? energy : impossible;
}

}  // namespace octomd
