#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/force_term.h"
#include "model/run_params.h"
#include "model/state.h"
#include "model/system.h"

namespace octomd {

/// The potentials on the pull coordinates; null if there are none. It fills Frame::pull and State::pull_centres.
std::unique_ptr<ForceTerm> make_pull(Domain& domain, const System& system, const RunParams& params, const State& state);

}  // namespace octomd
