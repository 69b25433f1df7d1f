#pragma once

#include "physics/host_dialect.h"

namespace octomd::exact {

#include "physics/pair_potential.inc"

}  // namespace octomd::exact
