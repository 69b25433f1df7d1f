#pragma once

#include "forces/module_kind.h"

namespace octomd {

/// Potentials and constraints on distances and angles between centres of mass.
extern const ModuleKind pull_module;

}  // namespace octomd
