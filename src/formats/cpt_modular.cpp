#include "formats/cpt_modular.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "forces/awh/settings.h"
#include "formats/cpt_histories.h"
#include "formats/cpt_layout.h"
#include "model/perturbation.h"

namespace octomd {
namespace cpt {
namespace {

constexpr const char* atoms_key = "StatePropagatorData";
constexpr const char* scaling_key = "VelocityScalingTemperatureCoupling";
constexpr const char* chains_key = "NoseHooverChainsData-System";
constexpr const char* lambdas_key = "FreeEnergyPerturbationData";
constexpr const char* lambda_state_key = "current FEP state";
constexpr const char* next_state_key = "Requested new FEP state";
constexpr const char* move_step_key = "Step at which new FEP state is applied";
constexpr const char* pull_key = "PullElement";
constexpr const char* pull_centres_key = "Previous step COM positions";

std::string barostat_key(const BarostatParams& barostat) {
  return text("FirstOrderPressureCoupling-{}", barostat.kind == BarostatKind::c_rescale ? "C-rescale" : "Berendsen");
}

std::string chain_key(std::size_t group) { return text("T-group #{}", group); }

/// Missing values are zeros.
std::vector<double> stretch(std::vector<double> values, std::size_t first, std::size_t count) {
  values.resize(first + count);
  values.erase(values.begin(), values.begin() + static_cast<std::ptrdiff_t>(first));
  return values;
}

void write_thermostat(const State& state, const RunParams& params, TreeWriter& tree) {
  const ThermostatParams& thermostat = params.thermostat;
  const CouplingState& coupling = state.coupling;
  if (thermostat.kind == ThermostatKind::none) return;
  TreeWriter element;
  if (thermostat.kind != ThermostatKind::nose_hoover) {
    TreeWriter nothing;
    tree.object(scaling_key,
                element.int32("VRescaleThermostat version", 0)
                    .doubles("thermostat integral", stretch(coupling.thermostat_integral, 0, thermostat.groups.size()))
                    .object("thermostat impl", nothing));
    return;
  }
  // GROMACS asks of a chain's clock only whether it is between the two halves of a coupling period.
  const double clock = is_due(state.step - 1, thermostat.interval) ? thermostat.interval * params.time_step / 2 : 0;
  const std::size_t links = thermostat.chain_length;
  element.int32("NoseHooverChainsData version", 0);
  for (std::size_t group = 0; group < thermostat.groups.size(); ++group) {
    element.object(chain_key(group),
                   TreeWriter()
                       .floats("xi", stretch(coupling.nose_hoover_xi, group * links, links))
                       .floats("xi velocities", stretch(coupling.nose_hoover_velocity, group * links, links))
                       .float32("Coordinate time", clock));
  }
  tree.object(chains_key, element);
}

void write_lambdas(const State& state, const RunParams& params, TreeWriter& tree) {
  const int present = lambda_state(params, state.modules);
  std::vector<double> lambdas(lambda_kind_count);
  for (int kind = 0; kind < lambda_kind_count; ++kind) {
    lambdas[kind] = lambda_value(params, static_cast<LambdaKind>(kind), static_cast<double>(state.step), present);
  }
  const bool moves = params.free_energy.value().moves;
  TreeWriter element;
  element.int32("FreeEnergyPerturbationData version", moves ? 1 : 0)
      .int32(lambda_state_key, present)
      .floats("lambda vector", lambdas);
  if (moves) element.flag("External lambda setting", true).int32(next_state_key, present).int64(move_step_key, -1);
  tree.object(lambdas_key, element);
}

bool has_sites_or_distance_restraints(const System& system) {
  const auto any_in = [](const std::vector<Interaction>& list) {
    return std::ranges::any_of(list, [](const Interaction& interaction) {
      return interaction.kind == InteractionKind::distance_restraint || interaction.kind >= InteractionKind::site_1;
    });
  };
  return any_in(system.intermolecular) || std::ranges::any_of(system.blocks, [&](const MoleculeBlock& block) {
           return block.count > 0 && any_in(system.molecule_types[block.type].interactions);
         });
}

}  // namespace

bool suits_modular_simulator(const TprFile& run, int release_year) {
  const RunParams& params = run.params;
  const ThermostatKind thermostat = params.thermostat.kind;
  if (release_year < 2020 || (release_year < 2021 && thermostat == ThermostatKind::berendsen)) return false;
  if (release_year < 2022 && (thermostat == ThermostatKind::nose_hoover || params.barostat.kind != BarostatKind::none ||
                              params.modules.find<PullParams>() != nullptr)) {
    return false;
  }
  const bool is_expanded = params.free_energy && params.free_energy->moves;
  if (params.modules.find<AwhParams>() != nullptr ||
      (is_expanded && (release_year < 2022 || !params.free_energy->temperatures.empty())))
    return false;
  const auto& frozen = params.frozen_axes;
  return frozen.size() <= 1 && std::ranges::all_of(frozen, [](auto axes) { return axes == std::array<bool, 3>{}; }) &&
         std::ranges::all_of(params.accelerations, [](Vec3 acceleration) { return acceleration == Vec3{}; }) &&
         std::ranges::all_of(params.thermostat.groups,
                             [](const auto& group) { return group.annealing.times.empty(); }) &&
         !has_sites_or_distance_restraints(run.system);
}

void write_modular_state(const State& state, const RunParams& params, int version, XdrWriter& out) {
  TreeWriter tree;
  // The sums of the energies are in the usual place, and the kinetic energy follows from the velocities.
  tree.object(
      "EnergyElement",
      TreeWriter()
          .int32("EnergyData version", 0)
          .object("energy history", TreeWriter().int32("energyhistory_t version", 0).flag("useCheckpoint", false))
          .object("ekinstate", TreeWriter().int32("ekinstate_t version", 0).flag("bUpToDate", false)));
  std::vector<Vec3f> velocities = state.velocities;
  velocities.resize(state.positions.size());
  tree.object(atoms_key, TreeWriter()
                             .int32("StatePropagatorData version", 0)
                             .int32("numAtoms", static_cast<std::int32_t>(state.positions.size()))
                             .vectors("positions", state.positions)
                             .vectors("velocities", velocities)
                             .matrix("box", state.box)
                             .int32("ddpCount", 0)
                             .int32("ddpCountCgGl", 0)
                             .floats("cgGl", {}));
  write_thermostat(state, params, tree);
  if (params.barostat.kind != BarostatKind::none) {
    tree.object(barostat_key(params.barostat),
                TreeWriter()
                    .int32("FirstOrderPressureCoupling version", 0)
                    .float64("conserved energy contribution", state.coupling.barostat_integral)
                    .int64("conserved energy step", -1)
                    .matrix("relative box vector", state.coupling.box_shape));
  }
  if (params.free_energy) write_lambdas(state, params, tree);
  if (lambda_weight_bits(params, version) != 0) write_lambda_weights(state, params, version, tree);
  if (params.modules.find<PullParams>() != nullptr) {
    tree.object(
        pull_key,
        TreeWriter().int32("PullElement version", 0).doubles(pull_centres_key, cpt::pull_centres_of(state, params)));
  }
  tree.write_to(out);
}

void read_modular_state(const ValueTree& tree, const TprFile& run, int version, const XdrReader& in, State& state) {
  const auto values = [&](std::string_view element, std::string_view key, std::size_t size) -> std::span<const double> {
    const auto found = tree.numbers.find(text("/{}/{}", element, key));
    if (found == tree.numbers.end() || found->second.size() != size ||
        !std::ranges::all_of(found->second, [](double value) { return std::isfinite(static_cast<float>(value)); })) {
      in.fail(text("{} does not hold {} finite values as '{}'", element, size, key));
    }
    return found->second;
  };
  const auto vectors = [&](std::string_view element, std::string_view key, std::size_t count) {
    const std::span<const double> flat = values(element, key, 3 * count);
    std::vector<Vec3> all(count);
    for (std::size_t n = 0; n < count; ++n) all[n] = {flat[3 * n], flat[3 * n + 1], flat[3 * n + 2]};
    return all;
  };
  const auto read_atoms = [&](std::string_view key, std::vector<Vec3f>& to) {
    std::ranges::transform(vectors(atoms_key, key, to.size()), to.begin(), [](Vec3 value) { return narrow(value); });
  };
  read_atoms("positions/RVec", state.positions);
  read_atoms("velocities/RVec", state.velocities);
  std::ranges::copy(vectors(atoms_key, "box", 3), state.box.begin());

  CouplingState& coupling = state.coupling;
  const ThermostatParams& thermostat = run.params.thermostat;
  if (thermostat.kind == ThermostatKind::nose_hoover) {
    const int links = thermostat.chain_length;
    for (int group = 0; group < std::ssize(thermostat.groups); ++group) {
      const std::string chain = text("{}/{}", chains_key, chain_key(group));
      const std::ptrdiff_t first = std::ptrdiff_t{group} * links;
      std::ranges::copy(values(chain, "xi", links), coupling.nose_hoover_xi.begin() + first);
      std::ranges::copy(values(chain, "xi velocities", links), coupling.nose_hoover_velocity.begin() + first);
    }
  } else if (thermostat.kind != ThermostatKind::none) {
    std::ranges::copy(values(scaling_key, "thermostat integral", thermostat.groups.size()),
                      coupling.thermostat_integral.begin());
  }
  if (run.params.barostat.kind != BarostatKind::none) {
    const std::string key = barostat_key(run.params.barostat);
    coupling.barostat_integral = values(key, "conserved energy contribution", 1).front();
    std::ranges::copy(vectors(key, "relative box vector", 3), coupling.box_shape.begin());
  }
  if (lambda_weight_bits(run.params, version) != 0) {
    read_lambda_weights(tree, in, run.params, version, state);
    const bool has_moved = values(lambdas_key, move_step_key, 1).front() == static_cast<double>(state.step);
    state.modules[lambda_state_name] = {
        {values(lambdas_key, has_moved ? next_state_key : lambda_state_key, 1).front()}};
  }
  if (const std::size_t count = cpt::pull_centre_values(run.params); count > 0) {
    const std::span<const double> centres = values(pull_key, pull_centres_key, count);
    state.modules[PullParams::centres_name] = {{centres.begin(), centres.end()}, ModuleState::Owner::atoms};
  }
}

}  // namespace cpt

bool gromacs_saves_full_step(const TprFile& run, bool is_one_of_several) {
  return run.params.traits().has_half_kicks &&
         (is_one_of_several || !cpt::suits_modular_simulator(run, run.origin.release_year));
}

}  // namespace octomd
