#pragma once

#include <span>

#include "forces/module_kind.h"

namespace octomd {

std::span<const ModuleKind* const> module_kinds();

}  // namespace octomd
