#pragma once

#include <cstdint>

#include "model/perturbation.h"

namespace octomd {

using int64 = std::int64_t;

#include "domain/controls.inc"

static_assert(lambda_ramp_count == lambda_kind_count &&
              lambda_of_restraints == static_cast<int>(LambdaKind::restraint));

}  // namespace octomd
