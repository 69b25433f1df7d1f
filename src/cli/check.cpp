#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <variant>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/run_input.h"
#include "cli/summaries.h"
#include "model/check.h"
#include "pairs/effective_density.h"

namespace octomd {
namespace {

std::string size_in_words(double bytes) {
  if (bytes < 1e6) return text("{:.0f} kB", std::ceil(bytes / 1e3));
  return bytes < 1e9 ? text("{:.0f} MB", bytes / 1e6) : text("{:.1f} GB", bytes / 1e9);
}

std::string describe_run(const RunParams& params) {
  const std::string steps = params.step_count < 0 ? "endless steps" : text("{} steps", params.step_count);
  if (const auto* minimisation = std::get_if<Minimisation>(&params.method)) {
    const bool is_steep = minimisation->method == Minimisation::Method::steepest_descent;
    return text("Run: {}, {} or until the largest force is below {:g} kJ/mol/nm\n", is_steep ? "steep" : "cg", steps,
                minimisation->force_tolerance);
  }
  constexpr std::array integrators{"md", "md-vv", "sd"};
  constexpr std::array thermostats{"", "Berendsen", "v-rescale", "Nose-Hoover"};
  constexpr std::array barostats{"", "Berendsen", "C-rescale", "Parrinello-Rahman"};
  std::string lines =
      text("Run: {}, {} of {:g} fs", integrators.at(params.method.index()), steps, 1e3 * params.time_step);
  if (params.step_count >= 0)
    lines += text(", {:g} ns", 1e-3 * params.time_step * static_cast<double>(params.step_count));

  const bool is_sd = std::holds_alternative<StochasticDynamics>(params.method);
  if (is_sd || params.thermostat.kind != ThermostatKind::none) {
    lines += text("\nTemperature: {}", is_sd ? "sd" : thermostats.at(static_cast<int>(params.thermostat.kind)));
    for (const TemperatureGroup& group : params.thermostat.groups) {
      lines += !group.annealing.times.empty() ? ", annealed"
               : group.tau < 0                ? ", free"
                                              : text(", {:g} K", group.temperature);
    }
  }
  if (params.barostat.kind != BarostatKind::none) {
    lines += text("\nPressure: {}, {:g} bar", barostats.at(static_cast<int>(params.barostat.kind)),
                  params.barostat.pressure[2].z);
  }
  return lines + '\n';
}

std::string describe_forces(const RunParams& params) {
  constexpr std::array coulomb_kinds{"plain cut-off", "reaction field", "PME"};
  constexpr std::array modifiers{"unmodified", "shifted", "force-switched", "potential-switched"};
  const NonbondedParams& pairs = params.nonbonded;
  std::string lines =
      text("Forces: {} with a cut-off of {:g} nm; {} LJ{} to {:g} nm\n",
           coulomb_kinds.at(static_cast<int>(pairs.coulomb)), pairs.coulomb_cutoff,
           modifiers.at(static_cast<int>(pairs.lj_modifier)), pairs.lj_pme ? "-PME" : "", pairs.lj_cutoff);
  if (!params.pull.coordinates.empty()) lines += text("Pull coordinates: {}\n", params.pull.coordinates.size());
  return lines;
}

/// The device's share is within a fifth of what `octomd bench` allocates for proteins and membranes in water.
std::string describe_memory(const TprFile& input) {
  const RunParams& params = input.params;
  const double atoms = input.system.atom_count();
  const double cutoff = pair_cutoff(params.nonbonded);
  const double neighbours = effective_density(input.state, cutoff) * std::pow(cutoff + 0.3, 3);
  const int meshes = (params.nonbonded.coulomb == CoulombKind::ewald ? 1 : 0) + (params.nonbonded.lj_pme ? 1 : 0);
  const auto [nx, ny, nz] = params.pme.grid;
  const double device = atoms * (400 + 2.5 * neighbours) + 12.0 * meshes * nx * ny * nz;
  return text("Memory: about {} on the device and {} on the host, besides the driver's own\n", size_in_words(device),
              size_in_words(500 * atoms));
}

std::string describe_disk(const TprFile& input) {
  const RunParams& params = input.params;
  const OutputIntervals& output = params.output;
  const bool is_endless = params.step_count < 0;
  const double steps = is_endless ? 1e6 : static_cast<double>(params.step_count);
  const auto frames = [&](int interval) { return interval > 0 ? std::floor(steps / interval) + 1 : 0; };
  const double atoms = input.system.atom_count();
  const std::vector<std::uint8_t>& groups = input.system.groups(GroupKind::compressed_output).of_atom;
  const double compressed_atoms = groups.empty() ? atoms : static_cast<double>(std::ranges::count(groups, 0));

  const double trr = 12 * atoms * (frames(output.positions) + frames(output.velocities) + frames(output.forces));
  // Water takes about 3.7 bytes an atom at the usual precision, and three bits more for each doubling.
  const double packed_atom = std::max(3.7 + 3 * std::log2(output.compressed_precision / 1000) / 8, 1.0);
  const double xtc = output.compressed > 0 ? packed_atom * compressed_atoms * frames(output.compressed) : 0;
  const double logs = 650 * frames(output.energy) + 700 * frames(output.log) +
                      20 * (frames(params.pull.position_interval) + frames(params.pull.force_interval));
  const double structures = (69 + 2 * 24) * atoms;
  return text("Disk: about {}{} (.trr {}, .xtc {})\n", size_in_words(trr + xtc + logs + structures),
              is_endless ? " for each million steps" : "", size_in_words(trr), size_in_words(xtc));
}

}  // namespace

int check_command(Arguments arguments) {
  const std::vector<Flag> known = with_help_flags();
  const Flags flags(known, arguments, "check");
  if (asks_for_help(flags)) {
    print(
        "Usage: octomd check FILE.tpr\n\nSays what the run is and what it will take, or why it cannot be run. "
        "Needs no GPU.\n");
    return EXIT_SUCCESS;
  }
  if (flags.operands().size() != 1) throw Error(ErrorKind::usage, "octomd check takes one .tpr file");
  const std::filesystem::path name = with_extension(flags.operands().front(), ".tpr");
  const TprFile input = read_supported_input(name);
  print(input_summary(input, name) + describe_run(input.params) + describe_forces(input.params) +
        describe_memory(input) + describe_disk(input) + "octomd can run this input.\n");
  return EXIT_SUCCESS;
}

}  // namespace octomd
