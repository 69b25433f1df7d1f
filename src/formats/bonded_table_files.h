#pragma once

#include <filesystem>
#include <span>

#include "model/system.h"

namespace octomd {

/// Gives the system each table that it needs, from the first of the files whose name ends as that of `table_b0.xvg`
/// does for the bonds' table 0. Throws an input Error if there is none, or if it is no sound table.
void read_bonded_tables(System& system, std::span<const std::filesystem::path> files);

}  // namespace octomd
