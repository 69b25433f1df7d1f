#pragma once

#include "forces/module_kind.h"

namespace octomd {

/// The accelerated weight histogram method: biases that learn to sample a target distribution.
extern const ModuleKind awh_module;

}  // namespace octomd
