#pragma once

#include "device/open_device.h"
#include "engine/simulation.h"
#include "model/run_params.h"
#include "model/settings.h"

// The settings of the library's calls.
namespace octomd {

DeviceChoice take_device_choice(Settings& settings);
EngineOptions take_engine_options(Settings& settings);

void take_output_intervals(Settings& settings, OutputIntervals& output);
/// All but the cut-offs and LJ-PME.
void take_pair_potentials(Settings& settings, NonbondedParams& pairs);

/// What can change without grompp.
void take_run_settings(Settings& settings, RunParams& params);

/// PME and shifted Lennard-Jones to 1 nm, unless the settings say otherwise.
RunParams take_nonbonded_settings(Settings& settings, const Box& box);

}  // namespace octomd
