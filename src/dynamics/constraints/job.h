#pragma once

#include "domain/domain.h"

namespace octomd {

#include "dynamics/constraints/layout.inc"

/// The ledger as a solver's argument.
inline Argument ledger_for(const Domain& domain, const ConstraintJob& job) {
  return adds_to(
      used_if(job.virial_factor != 0 || job.slope_factor != 0 || job.deviation_entry >= 0, domain.ledger.sums()));
}

}  // namespace octomd
