#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <set>
#include <variant>

#include "base/error.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/engine_flags.h"
#include "cli/run_input.h"
#include "formats/file_type.h"
#include "model/check.h"
#include "pairs/effective_density.h"
#include "report/log_parameters.h"
#include "run/summaries.h"

namespace octomd {
namespace {

std::string size_in_words(double bytes) {
  if (bytes < 1e6) return text("{:.0f} kB", std::ceil(bytes / 1e3));
  return bytes < 1e9 ? text("{:.0f} MB", bytes / 1e6) : text("{:.1f} GB", bytes / 1e9);
}

std::string describe_run(const RunParams& params) {
  const std::string steps = params.step_count < 0 ? "endless steps" : text("{} steps", params.step_count);
  if (const auto* minimisation = std::get_if<Minimisation>(&params.method)) {
    return text("Run: {}, {} or until the largest force is below {:g} kJ/mol/nm\n", integrator_name(params.method),
                steps, minimisation->force_tolerance);
  }
  std::string lines = text("Run: {}, {} of {:g} fs", integrator_name(params.method), steps, 1e3 * params.time_step);
  if (params.step_count >= 0)
    lines += text(", {:g} ns", 1e-3 * params.time_step * static_cast<double>(params.step_count));

  const bool is_sd = params.traits().is_stochastic;
  if (is_sd || params.thermostat.kind != ThermostatKind::none) {
    lines += text("\nTemperature: {}", is_sd ? "sd" : name_of(params.thermostat.kind));
    for (const TemperatureGroup& group : params.thermostat.groups) {
      lines += !group.annealing.times.empty() ? ", annealed"
               : group.tau < 0                ? ", free"
                                              : text(", {:g} K", group.temperature);
    }
  }
  if (params.barostat.kind != BarostatKind::none) {
    lines += text("\nPressure: {}, {:g} bar", name_of(params.barostat.kind), params.barostat.pressure[2].z);
  }
  return lines + '\n';
}

std::string describe_forces(const RunParams& params) {
  constexpr std::array coulomb_kinds{"plain cut-off", "reaction field", "PME"};
  constexpr std::array modifiers{"unmodified", "shifted", "force-switched", "potential-switched"};
  const NonbondedParams& pairs = params.nonbonded;
  return text("Forces: {} with a cut-off of {:g} nm; {} LJ{} to {:g} nm\n",
              coulomb_kinds.at(static_cast<int>(pairs.coulomb)), pairs.coulomb_cutoff,
              modifiers.at(static_cast<int>(pairs.lj_modifier)), pairs.lj_pme ? "-PME" : "", pairs.lj_cutoff);
}

std::string describe_free_energy(const std::optional<FreeEnergyParams>& params) {
  if (!params) return "";
  const std::string start = params->initial_state >= 0 ? text("lambda state {} of 0 to {}", params->initial_state,
                                                              params->lambdas[0].size() - 1)
                                                       : text("lambda {:g}", params->initial_lambda);
  return text("Free energy: {}{}\n", start,
              params->lambda_per_step != 0 ? text(", growing by {:g} a step", params->lambda_per_step) : "");
}

std::string describe_methods(const System& system, const RunParams& params) {
  using enum InteractionKind;
  std::set<InteractionKind> kinds;
  for (const MoleculeBlock& block : system.blocks) {
    if (block.count == 0) continue;
    const MoleculeType& type = system.molecule_types[block.type];
    for (const Interaction& interaction : type.interactions) kinds.insert(interaction.kind);
  }
  for (const Interaction& interaction : system.intermolecular) kinds.insert(interaction.kind);
  const auto any = [&](auto... wanted) { return (kinds.contains(wanted) || ...); };
  const auto is_frozen = [](const std::array<bool, 3>& axes) { return axes[0] || axes[1] || axes[2]; };
  const auto is_on = [](const ElectricField& field) { return field.amplitude != 0; };

  std::string names;
  const auto name_if = [&](bool is_used, std::string_view name) {
    if (is_used) names += text("{}{}", names.empty() ? "" : ", ", name);
  };
  name_if(any(constraint, constraint_unconnected), params.constraints.shake ? "SHAKE" : "LINCS");
  name_if(any(settle), "SETTLE");
  name_if(system.has_virtual_sites(), "virtual sites");
  name_if(any(cmap), "CMAP");
  name_if(params.nonbonded.dispersion_correction != DispersionCorrection::none, "dispersion correction");
  name_if(params.pme.slab_correction, "slab correction");
  name_if(params.multiple_time_stepping.factor > 1, "multiple time stepping");
  name_if(any(position_restraint, flat_bottom_restraint), "position restraints");
  name_if(any(distance_restraint) && params.restraints.distance_restraints, "distance restraints");
  name_if(any(dihedral_restraint, angle_restraint, angle_restraint_z), "angle or dihedral restraints");
  name_if(std::ranges::any_of(params.frozen_axes, is_frozen), "frozen groups");
  name_if(std::ranges::any_of(params.accelerations, [](Vec3 a) { return a != Vec3{}; }), "accelerated groups");
  name_if(std::ranges::any_of(params.electric_field, is_on), "an electric field");
  name_if(params.walls.count > 0, "walls");
  name_if(system.groups(GroupKind::energy).count() - params.walls.count > 1, "energy groups");
  std::string lines = names.empty() ? "" : text("Methods: {}\n", names);
  for (const auto& module : params.modules) lines += module->summary();
  return lines;
}

/// A name without its extension is completed. Files that are often taken for a run input get an explanation.
std::filesystem::path run_input_name(const std::filesystem::path& given) {
  std::filesystem::path completed = with_extension(given, ".tpr");
  std::error_code ignored;
  if (std::filesystem::exists(completed, ignored)) return completed;
  const std::string type = file_type(given);
  const char* holds = type == ".mdp"                     ? "only the settings of a run"
                      : type == ".top" || type == ".itp" ? "only a topology"
                      : type == ".gro" || type == ".pdb" ? "only a structure"
                                                         : nullptr;
  if (holds != nullptr) {
    throw Error(ErrorKind::input, text("{} is not a run input: it holds {}", given.string(), holds),
                "make a .tpr first, as with `gmx grompp -f md.mdp -c conf.gro -p topol.top -o md.tpr`");
  }
  if (type == ".cpt" || type == ".edr" || type == ".xtc" || type == ".trr") {
    throw Error(ErrorKind::input, text("{} is not a run input, but an output", given.string()),
                "octomd check takes a .tpr; `gmx check -f` checks outputs, and `octomd report` plots an .edr");
  }
  return std::filesystem::is_regular_file(given, ignored) ? given : completed;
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
  double logs = 650 * frames(output.energy) + 700 * frames(output.log);
  for (const auto& module : params.modules) {
    for (const ModuleTable& table : module->tables()) logs += 20 * frames(table.interval);
  }
  const double structures = (69 + 2 * 24) * atoms;
  return text("Disk: about {}{} (.trr {}, .xtc {})\n", size_in_words(trr + xtc + logs + structures),
              is_endless ? " for each million steps" : "", size_in_words(trr), size_in_words(xtc));
}

}  // namespace

std::span<const Flag> check_flags() {
  static const std::vector<Flag> flags =
      with_help_flags({{"s", Flag::Type::file, "FILE", "The run input, if it is not named without a flag"}});
  return flags;
}

int check_command(Arguments arguments) {
  const Flags flags(check_flags(), arguments, "check");
  if (asks_for_help(flags)) {
    print(
        "Usage: octomd check [-s] FILE.tpr\n\nSays what the run is and what it will take, or why it cannot be run. "
        "Needs no GPU.\n\n" +
        describe_flags(check_flags()));
    return EXIT_SUCCESS;
  }
  std::vector<std::string> names = flags.operands();
  if (const auto named = flags.word("s")) names.push_back(named->empty() ? "topol" : *named);
  if (names.size() != 1) throw Error(ErrorKind::usage, "octomd check takes one .tpr file");
  const std::filesystem::path name = run_input_name(names.front());
  const TprFile input = read_supported_input(name);
  print(input_summary(input, name) + describe_run(input.params) + describe_forces(input.params) +
        describe_free_energy(input.params.free_energy) + describe_methods(input.system, input.params) +
        describe_memory(input) + describe_disk(input) + "octomd can run this input.\n");
  return EXIT_SUCCESS;
}

}  // namespace octomd
