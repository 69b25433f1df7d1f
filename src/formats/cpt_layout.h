#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <variant>

#include "forces/pull/settings.h"
#include "formats/cpt_arrays.h"
#include "model/run_params.h"
#include "model/state.h"

// What the reader and the writer of .cpt files share. After its header, a file has three sections whose entries are
// each present if their bit is set in the header, then the list of output files.
namespace octomd::cpt {

inline constexpr int start_magic = 171817;
inline constexpr int end_magic = 171819;
/// After the end, where GROMACS stops reading: octomd's own velocities and chains, if the file has the FullStep.
inline constexpr int own_step_magic = 0x4f435456;  // "OCTV"

/// Starts the first string of the header, where GROMACS gives its release.
inline constexpr const char* own_name = "octomd";

/// The format versions that changed the layout, from that of GROMACS 2018 on.
inline constexpr int oldest_version = 17;
inline constexpr int first_with_pull_flags = 18;
inline constexpr int version_of_2019 = 20;
inline constexpr int first_with_module_tree = 21;
inline constexpr int first_with_modular_tree = 22;
inline constexpr int first_with_local_weights = 23;
inline constexpr int newest_version = 23;

/// GROMACS has a place for this entry of State::modules among the atoms' own.
inline std::size_t pull_centre_values(const RunParams& params) {
  const auto* pull = params.modules.find<PullParams>();
  return pull != nullptr && pull->follows_previous_centre ? 3 * pull->groups.size() : 0;
}

/// GROMACS too has NaN for a centre that is not known.
inline std::vector<double> pull_centres_of(const State& state, const RunParams& params) {
  const auto entry = state.modules.find(PullParams::centres_name);
  return entry != state.modules.end() ? entry->second.values
                                      : std::vector<double>(pull_centre_values(params), std::nan(""));
}

/// Each value is a bit number.
enum class Entry : std::uint8_t {
  lambdas = 0,
  box = 1,
  box_shape = 2,
  box_velocity = 3,
  previous_pressure = 4,
  nose_hoover_xi = 5,
  thermostat_integral = 6,
  positions = 7,
  velocities = 8,
  nose_hoover_velocity = 18,
  lambda_state = 24,
  barostat_integral = 27,
  pull_centres = 28,
};

enum class KineticEntry : std::uint8_t {
  group_count,
  half_step,
  lambda_derivative,
  cosine_momentum,
  full_step,
  previous_half_step,
  full_step_scale,
  half_step_scale,
  velocity_scale,
};

enum class EnergyEntry : std::uint8_t {
  term_count,
  squared_deviations,
  sums,
  samples,
  run_sums,
  run_samples,
  steps,
  run_steps,
  pending_columns,
  pending_samples,
  pending_start_time,
  pending_start_lambda,
};

/// The entries that a section has.
template <typename Enum>
struct EntrySet {
  std::uint32_t bits = 0;

  bool has(Enum entry) const { return (bits >> static_cast<int>(entry) & 1U) != 0; }
  void add(std::initializer_list<Enum> entries) {
    for (const Enum entry : entries) bits |= 1U << static_cast<int>(entry);
  }
};

/// GROMACS continues only from a checkpoint that has exactly these.
inline EntrySet<Entry> entries_of(const RunParams& params) {
  EntrySet<Entry> entries;
  entries.add({Entry::box, Entry::positions, Entry::velocities});

  const BarostatParams& barostat = params.barostat;
  if (barostat.kind == BarostatKind::parrinello_rahman) {
    entries.add({Entry::box_velocity, Entry::previous_pressure});
  } else if (barostat.kind != BarostatKind::none) {
    entries.add({Entry::barostat_integral});
  }
  if (barostat.kind != BarostatKind::none &&
      (barostat.geometry == BarostatGeometry::isotropic || barostat.geometry == BarostatGeometry::semi_isotropic)) {
    entries.add({Entry::box_shape});
  }

  if (params.thermostat.kind == ThermostatKind::nose_hoover) {
    entries.add({Entry::nose_hoover_xi, Entry::nose_hoover_velocity});
  } else if (params.thermostat.kind != ThermostatKind::none) {
    entries.add({Entry::thermostat_integral});
  }
  if (params.free_energy) entries.add({Entry::lambdas, Entry::lambda_state});
  if (pull_centre_values(params) > 0) entries.add({Entry::pull_centres});
  return entries;
}

/// GROMACS's number for the integrator.
inline int integrator_code(const Method& method) {
  if (std::holds_alternative<StochasticDynamics>(method)) return 9;
  if (std::holds_alternative<VelocityVerlet>(method)) return 10;
  return 0;
}

}  // namespace octomd::cpt
