#pragma once

#include "openmm/Platform.h"

namespace octomd_openmm {

/// Puts octomd's kernels in the place of those that a platform has from the Reference platform.
void register_kernels(OpenMM::Platform& platform);

}  // namespace octomd_openmm
