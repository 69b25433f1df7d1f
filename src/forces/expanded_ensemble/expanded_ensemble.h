#pragma once

#include "forces/module_kind.h"

namespace octomd {

/// Expanded ensembles and simulated tempering.
extern const ModuleKind expanded_ensemble_module;

}  // namespace octomd
