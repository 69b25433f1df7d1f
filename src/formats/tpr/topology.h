#pragma once

#include "formats/tpr/stream.h"
#include "model/system.h"

namespace octomd::tpr {

/// Reads the topology section, which must describe `atom_count` atoms.
System read_topology(Stream& in, int atom_count);

}  // namespace octomd::tpr
