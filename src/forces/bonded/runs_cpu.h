#pragma once

#include <memory>

#include "device/kernel.h"
#include "forces/bonded/runs.h"

namespace octomd::bonded {

/// A bit for each form that needs no more than its own atoms and parameters, and cannot fail.
inline constexpr int vector_forms =
    ((1 << form_cmap) - (1 << form_bond)) & ~(1 << form_fene_bond) & ~(1 << form_distance_restraint);

/// What a step adds to the ledger.
struct RunSums {
  bool energy, virial;
};

/// The CPU's kernel for those forms. A group is a run.
std::unique_ptr<Kernel> make_cpu_run_kernel();

}  // namespace octomd::bonded
