#pragma once

namespace octomd {

#include "pairs/layout.inc"

}  // namespace octomd
