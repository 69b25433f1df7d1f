#pragma once

namespace octomd {

#include "forces/pull/layout.inc"

}  // namespace octomd
