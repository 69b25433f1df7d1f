#pragma once

#include "domain/domain.h"

namespace octomd {

#include "pairs/layout.inc"

}  // namespace octomd
