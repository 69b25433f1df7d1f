#pragma once

namespace octomd {

#include "dynamics/layout.inc"

}  // namespace octomd
