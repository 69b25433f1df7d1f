#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "formats/energy_sums.h"
#include "formats/output_file.h"
#include "formats/tpr.h"
#include "model/state.h"

namespace octomd {

/// What velocity Verlet makes of a State once it has the step's forces, before the thermostat acts.
struct FullStep {
  std::vector<Vec3f> velocities;
  std::vector<double> nose_hoover_xi, nose_hoover_velocity;
};

/// Whether GROMACS's checkpoints of this run hold the FullStep. Those of its legacy simulator do, which takes the runs
/// with md-vv that its modular simulator cannot. It continues from no other kind than its own.
bool gromacs_saves_full_step(const TprFile& run, bool is_one_of_several);

/// The contents of a GROMACS checkpoint: a run as it is before `state.step` is computed and reported.
struct Checkpoint {
  State state;
  int simulation_part = 1;
  EnergyHistory energies;
  std::vector<FileMark> files;        ///< The log comes first.
  bool is_double = false;             ///< A double-precision GROMACS wrote it.
  std::optional<FullStep> full_step;  ///< For writing, if gromacs_saves_full_step.
};

/// A .cpt file in the format of the release that made `run`, since GROMACS refuses formats newer than itself.
std::string encode_checkpoint(const Checkpoint& checkpoint, const TprFile& run);

/// Throws an input Error if the file is damaged, or does not fit `run`. `run_name` serves messages.
Checkpoint read_checkpoint(const std::filesystem::path& path, const TprFile& run, const std::string& run_name);

}  // namespace octomd
