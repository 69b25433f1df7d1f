#include "dynamics/coupling/volume_moves.h"

#include <algorithm>
#include <numeric>

#include "base/units.h"
#include "domain/molecule_tours.h"
#include "model/constant_temperature.h"

namespace octomd {
namespace {

/// An axis with no compressibility stays as it is.
VolumeMoves moves_of(const RunParams& params, int molecule_count) {
  const BarostatParams& barostat = params.barostat;
  VolumeMoves moves{.tension = barostat.surface_tension / units::bar,
                    .energy_times_volume = barostat.energy_times_volume,
                    .thermal_energy = units::boltzmann * constant_temperature(params).value_or(0),
                    .molecule_count = molecule_count};
  const auto add = [&](int axis, Vec3 exponents) {
    if (barostat.compressibility[axis][axis] == 0 || (barostat.keeps_volume && axis == 2)) return;
    if (barostat.keeps_volume) exponents.z = -1;
    for (int k = 0; k < 3; ++k) moves.exponents[moves.set_count][k] = exponents[k];
    moves.pressures[moves.set_count++] = barostat.pressure[axis][axis] / units::bar;
  };
  if (barostat.geometry == BarostatGeometry::isotropic) {
    add(0, Vec3{1, 1, 1} / 3.0);
    return moves;
  }
  if (barostat.geometry == BarostatGeometry::semi_isotropic) {
    add(0, {0.5, 0.5, 0});
  } else {
    add(0, {1, 0, 0});
    add(1, {0, 1, 0});
  }
  add(2, {0, 0, 1});
  return moves;
}

/// The atoms of each part of the molecule that its links hold together.
std::vector<std::vector<int>> joined_parts(int atom_count, const std::vector<MoleculeLink>& links) {
  std::vector<int> roots(atom_count);
  std::iota(roots.begin(), roots.end(), 0);
  for (const auto& [atom, anchor] : links) roots[atom] = roots[anchor];
  std::vector<std::vector<int>> parts(atom_count);
  for (int atom = 0; atom < atom_count; ++atom) parts[roots[atom]].push_back(atom);
  std::erase_if(parts, [](const std::vector<int>& part) { return part.empty(); });
  return parts;
}

}  // namespace

MonteCarloBarostat::MonteCarloBarostat(Domain& domain, const System& system, const RunParams& params)
    : domain_(&domain) {
  // Any point that moves with its molecule would do, but the nearer it is to the centre, the more moves are accepted.
  constexpr int most_samples = 24, links_per_range = 512;
  std::vector<Int2> tours, ranges{{0, 0}}, samples_of_atom(domain.owned_count());
  std::vector<AtomId> samples;
  int molecule_count = 0;
  system.for_each_molecule([&](const MoleculeType& type, AtomId first_atom) {
    if (!domain.ownership.owns(first_atom)) return;
    const int first = domain.ownership.place_of(first_atom);
    const std::vector<MoleculeLink> links = links_in_order(type);
    append_tour(tours, links, static_cast<int>(type.atoms.size()), first);
    for (const std::vector<int>& part : joined_parts(static_cast<int>(type.atoms.size()), links)) {
      const auto size = static_cast<int>(part.size()), count = std::min(size, most_samples);
      const auto start = static_cast<int>(samples.size());
      for (int k = 0; k < count; ++k) samples.push_back(first + part[std::int64_t{k} * size / count]);
      for (const int atom : part) samples_of_atom[first + atom] = {start, start + count};
      if (ranges.back().y - ranges.back().x >= links_per_range) ranges.push_back({ranges.back().y, ranges.back().y});
      ranges.back().y += 2 * (size - 1);
      ++molecule_count;
    }
  });

  const std::vector<int> counts = domain.peers.all_gather_one(molecule_count);
  molecule_count = std::reduce(counts.begin(), counts.end());

  Device& device = domain.device();
  tours.emplace_back();
  tours_ = device.upload(tours);
  ranges_ = device.upload(ranges);
  images_ = device.allocate<Int2>(domain.owned_count());
  samples_of_atom_ = device.upload(samples_of_atom);
  samples_ = device.upload(samples);
  moves_ = domain.registry.parameters(
      params, [molecule_count](const RunParams& now) { return std::vector{moves_of(now, molecule_count)}; });
  trial_ = device.allocate<VolumeTrial>(1);
  memory_ = domain.registry.state("volume-moves", 6, ModuleState::Owner::simulation);
  old_positions_ = device.allocate<Float4>(domain.owned_count());
  old_forces_ = device.allocate<Float4>(domain.owned_count());
}

Kernel& MonteCarloBarostat::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel({.file = "dynamics/coupling/volume_moves.kernel",
                        .name = name,
                        .group_size = device.properties().group_size(128)});
}

void MonteCarloBarostat::add_tasks(Plan& plan, Step step, const std::function<void()>& add_forces) {
  const Domain& domain = *domain_;
  const Buffer<double>& sums = domain.ledger.sums();
  if (old_sums_.size() == 0) {
    old_sums_ = domain.device().allocate<double>(sums.size());
    potential_entries_ = domain.device().upload(domain.ledger.potential_entries());
  }
  const int atoms = domain.owned_count();
  const auto terms = static_cast<int>(potential_entries_.size());

  find_images(plan, domain, tours_, ranges_, domain.slot_of_place, images_);
  plan.launch_items(kernel("keep_atoms"), atoms, atoms, reads(domain.slot_of_place), reads(domain.positions),
                    writes(domain.forces), writes(old_positions_), writes(old_forces_));
  const Buffer<double> totals = domain.ledger.whole(plan, domain.ledger.size());
  plan.launch(kernel("propose_volume"), 1, reads(moves_), reads(memory_), reads(domain.controls), step.offset,
              reads(potential_entries_), terms, domain.ledger.size(), reads(totals), writes(sums), writes(old_sums_),
              writes(domain.box), writes(trial_));
  plan.launch_items(kernel("shift_molecules"), atoms, atoms, reads(trial_), reads(samples_of_atom_), reads(samples_),
                    reads(images_), reads(old_positions_), reads(domain.slot_of_place), writes(domain.positions));
  add_forces();
  domain.ledger.whole(plan, domain.ledger.size());
  plan.launch(kernel("judge_volume"), 1, reads(moves_), writes(memory_), reads(domain.controls), step.offset,
              reads(potential_entries_), terms, domain.ledger.size(), reads(totals), writes(sums), reads(old_sums_),
              writes(domain.box), writes(trial_));
  plan.launch_items(kernel("restore_atoms"), atoms, atoms, reads(trial_), reads(domain.slot_of_place),
                    reads(old_positions_), reads(old_forces_), writes(domain.positions), writes(domain.forces));
}

std::vector<std::string> unsupported_volume_moves(const RunParams& params) {
  if (params.barostat.kind != BarostatKind::monte_carlo) return {};
  std::vector<std::string> names;
  const auto refuse_if = [&](bool is_set, const std::string& setting) {
    if (is_set) names.push_back("pcoupl = Monte-Carlo with " + setting);
  };
  const BarostatParams& barostat = params.barostat;
  refuse_if(!constant_temperature(params), "no constant temperature");
  refuse_if(barostat.geometry == BarostatGeometry::surface_tension, "pcoupltype = surface-tension");
  refuse_if(barostat.geometry == BarostatGeometry::isotropic && barostat.keeps_volume, "one volume and one shape");
  refuse_if(barostat.interval > 0 && moves_of(params, 0).set_count == 0, "no compressibility");
  refuse_if(params.multiple_time_stepping.factor > 1, "mts");
  refuse_if(params.deformation.has_value(), "deform");
  refuse_if(params.free_energy && params.free_energy->moves, "moves between lambda states");
  // They would take each step's second evaluation for another sample.
  for (const auto& module : params.modules) refuse_if(true, std::string(module->name()));
  return names;
}

}  // namespace octomd
