#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "domain/domain.h"
#include "forces/force_term.h"
#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

/// The two levels of multiple time stepping. Without it, everything is fast.
enum class TimeScale : std::uint8_t { fast, slow };

/// Bonds, angles, dihedrals, listed pairs and restraints of one time scale, or null if there are none.
/// With energy groups it observes the listed pairs of each pair of groups. Those that count as non-bonded have the same
/// names as the pair kernel's entries, and belong added to them.
std::unique_ptr<ForceTerm> make_bonded(Domain& domain, const System& system, const RunParams& params, TimeScale scale);

/// Names each bonded interaction that cannot be computed.
std::vector<std::string> unsupported_bonded(const System& system, const RunParams& params);

}  // namespace octomd
