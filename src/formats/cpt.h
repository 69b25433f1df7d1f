#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "formats/energy_sums.h"
#include "formats/output_file.h"
#include "formats/tpr.h"
#include "model/state.h"

namespace octomd {

/// The contents of a GROMACS checkpoint: a run as it is before `state.step` is computed and reported.
struct Checkpoint {
  State state;
  int simulation_part = 1;
  EnergyHistory energies;
  std::vector<FileMark> files;  ///< The log comes first.
  bool is_double = false;       ///< A double-precision GROMACS wrote it.
};

/// A .cpt file in the format of the release that made `run`, since GROMACS refuses formats newer than itself.
std::string encode_checkpoint(const Checkpoint& checkpoint, const TprFile& run);

/// Throws an input Error if the file is damaged, or does not fit `run`. `run_name` serves messages.
Checkpoint read_checkpoint(const std::filesystem::path& path, const TprFile& run, const std::string& run_name);

}  // namespace octomd
