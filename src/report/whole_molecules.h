#pragma once

#include <span>

#include "base/box.h"
#include "model/system.h"

namespace octomd {

/// Moves atoms by box vectors until each is nearest to the atoms that it is bonded to. A molecule's first atom stays.
void make_molecules_whole(const System& system, const Box& box, bool periodic_z, std::span<Vec3f> positions);

}  // namespace octomd
