#pragma once

#include <string>
#include <vector>

#include "ensemble/ensemble.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

/// The conditions of one replica.
struct Rung {
  double temperature = 0;
  double pressure = 0;  ///< 0 without a barostat.
  int lambda_state = -1;
};

/// The conditions of all replicas, and what varies among them.
struct Ladder {
  std::vector<Rung> rungs;
  bool in_temperature = false, in_lambda = false;
  bool counts_volume = false;  ///< Whether pV has a part in an exchange.
  /// What else differs in the potentials, if anything does. Each replica must then evaluate the others' atoms.
  std::vector<std::string> differences;
};

/// All replicas call it together. One that cannot exchange with the others every `interval` steps throws. A
/// bias is a force that the host computes.
Ladder make_ladder(Ensemble& ensemble, const System& system, const RunParams& params, const State& state,
                   std::int64_t interval, bool has_bias);

}  // namespace octomd
