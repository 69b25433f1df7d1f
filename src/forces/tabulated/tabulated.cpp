#include "forces/tabulated/tabulated.h"

#include <algorithm>
#include <map>
#include <numbers>

#include "base/error.h"
#include "base/text.h"
#include "model/bonded_tables.h"

namespace octomd {
namespace {

#include "forces/tabulated/layout.inc"

EnergyTerm term_of(InteractionKind kind) {
  constexpr std::array terms{EnergyTerm::tabulated_bond, EnergyTerm::tabulated_distance, EnergyTerm::tabulated_angle,
                             EnergyTerm::tabulated_dihedral};
  return terms.at(static_cast<int>(kind) - static_cast<int>(InteractionKind::tabulated_bond));
}

class Tabulated final : public ForceTerm {
 public:
  Tabulated(Domain& domain, const System& system, const RunParams& params, const std::vector<Interaction>& interactions)
      : domain_(&domain),
        slope_entry_(domain.ledger.lambda_slope(LambdaKind::bonded)),
        beyond_table_(domain.registry.trouble(
            {"a tabulated bond of {} is longer than its table", "extend the table, or look for a clash there"})) {
    std::vector<Float2> points;
    std::map<std::string, int> first_points;
    for (const auto& [name, table] : system.bonded_tables) {
      first_points[name] = static_cast<int>(points.size());
      for (std::size_t k = 0; k < table.energies.size(); ++k)
        points.push_back({static_cast<float>(table.energies[k]), static_cast<float>(table.slopes[k] * table.spacing)});
    }

    std::vector<TabulatedItem> items;
    std::vector<AtomId> needed;
    for (const Interaction& interaction : interactions) {
      const std::string name = table_name(system, interaction);
      if (!first_points.contains(name))
        throw Error(ErrorKind::input, text("the topology needs the table {}", name), "name its file with tableb");
      const BondedTable& table = system.bonded_tables.at(name);
      const auto& [a, b] = system.interaction_params[interaction.params];
      const auto& atoms = interaction.atoms;
      items.push_back(
          {.atoms = {atoms[0], atoms[1], atoms[2], atoms[3]},
           .first_point = first_points[name],
           .last_interval = static_cast<int>(table.energies.size()) - 2,
           .energy_entry = domain.ledger.entry(term_of(interaction.kind)),
           .points_per_unit = static_cast<float>((atoms[2] < 0 ? 1 : 180 / std::numbers::pi) / table.spacing),
           .k = static_cast<float>(a[0]),
           .k_change = static_cast<float>(params.free_energy ? b[0] - a[0] : 0)});
      needed.insert(needed.end(), atoms.begin(), std::ranges::find(atoms, -1));
    }
    domain.registry.needs_atoms(needed);
    points_ = domain.device().upload(points);
    items_ = domain.device().upload(items);
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const Domain& domain = *domain_;
    Kernel& kernel = domain.device().kernel({.file = "forces/tabulated/tabulated.kernel",
                                             .name = "tabulated_forces",
                                             .group_size = domain.device().properties().subgroup_kernel_size(128)});
    const auto count = static_cast<int>(items_.size());
    plan.launch_items(kernel, count, reads(items_), count, reads(points_), reads(domain.positions),
                      reads(domain.slot_of_atom), reads(domain.box), reads(domain.controls), step.offset,
                      adds_to(forces), adds_to(domain.ledger.sums()), int{step.virial || step.energy}, slope_entry_,
                      adds_to(domain.status), beyond_table_);
  }

 private:
  Domain* domain_;
  int slope_entry_, beyond_table_;
  Buffer<Float2> points_;
  Buffer<TabulatedItem> items_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_tabulated(Domain& domain, const System& system, const RunParams& params,
                                          TimeScale time_scale) {
  if (needed_tables(system).empty()) return nullptr;
  std::vector<Interaction> own;
  system.for_each_interaction([&](const Interaction& interaction) {
    if (is_tabulated(interaction.kind) &&
        bonded::time_scale_of(interaction.kind, params.multiple_time_stepping) == time_scale) {
      own.push_back(interaction);
    }
  });
  return own.empty() ? nullptr : std::make_unique<Tabulated>(domain, system, params, own);
}

}  // namespace octomd
