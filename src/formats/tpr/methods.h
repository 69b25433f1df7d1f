#pragma once

#include <optional>

#include "formats/tpr/stream.h"
#include "model/run_params.h"

// The optional sections among a .tpr's settings. Each function starts at the flag that says whether its section is
// there.
namespace octomd::tpr {

/// Also covers simulated tempering and expanded ensembles, which follow it and are sized by its states.
std::optional<FreeEnergyParams> read_free_energy(Stream& in, ModuleList& modules);

void read_pull(Stream& in, ModuleList& modules);

void refuse_rotation(Stream& in);
void refuse_ion_swapping(Stream& in);
void refuse_quantum_mechanics(Stream& in);

/// The electric fields, as files from before 2018 have them.
std::array<ElectricField, 3> read_field_series(Stream& in);

/// Reads the trees of named values that end the file: electric fields, and modules that are refused if active.
std::array<ElectricField, 3> read_modules(Stream& in);

}  // namespace octomd::tpr
