#include "forces/bonded/bonded.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "forces/bonded/runs_cpu.h"
#include "forces/bonded/tables.h"

namespace octomd {
namespace {

/// The points of all maps, with derivatives per grid spacing.
std::vector<Float4> cmap_points(const System& system) {
  std::vector<Float4> points;
  for (const CmapGrid& grid : system.cmaps) {
    const double spacing = 360.0 / grid.size;
    for (const CmapGrid::Point& point : grid.points) {
      const Vec3f slopes = narrow(Vec3{point.d_phi, point.d_psi, point.d_phi_psi * spacing} * spacing);
      points.push_back({static_cast<float>(point.energy), slopes.x, slopes.y, slopes.z});
    }
  }
  return points;
}

class Bonded final : public ForceTerm {
 public:
  Bonded(Domain& domain, const System& system, bonded::Tables made) : domain_(&domain), tables_(std::move(made)) {
    Device& device = domain.device();
    const bonded::Tables& tables = tables_;
    if (device.is_cpu()) run_kernel_ = bonded::make_cpu_run_kernel();
    upload_items();
    parameters_ = device.upload(tables.parameters);
    accounts_ = device.upload(tables.accounts);
    cmap_points_ = device.upload_if_any(cmap_points(system));
    restraint_pairs_ = device.upload_if_any(tables.restraint_pairs);
    const bool by_group = tables.groups_14.is_claimed() || tables.groups_nonbonded.is_claimed();
    if (by_group) {
      std::vector<std::uint8_t> group_of_atom = system.groups(GroupKind::energy).of_atom;
      group_of_atom.resize(domain.atom_count());
      energy_groups_ = device.upload(group_of_atom);
    }
    options_.set("OPT_FORMS", tables.forms).set("OPT_HARMONICS", tables.harmonics).set("OPT_ENERGY_GROUPS", by_group);
  }

  void follow_long_molecules() override { upload_items(); }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    if (run_kernel_) {
      plan.launch(*run_kernel_, static_cast<int>(runs_.size()),
                  bonded::RunSums{step.energy, step.virial || step.energy}, reads(runs_), reads(run_atoms_),
                  reads(run_sets_), reads(parameters_), reads(accounts_), reads(energy_groups_),
                  reads(domain_->positions), reads(domain_->slot_of_atom), reads(domain_->box), adds_to(forces),
                  adds_to(domain_->ledger.sums()));
    }
    if (items_.size() == 0) return;
    Device& device = domain_->device();
    Kernel& kernel = device.kernel({
        .file = "forces/bonded/bonded.kernel",
        .name = "bonded_forces",
        .options = KernelOptions(options_)
                       .set("OPT_ENERGY", step.energy)
                       .set("OPT_VIRIAL", step.virial || step.energy)
                       .set("OPT_IMAGES", domain_->images.size() > 0),
        .group_size = device.properties().subgroup_kernel_size(bonded::tile_items),
    });
    plan.launch(kernel, static_cast<int>(items_.size() / bonded::tile_items), reads(items_), reads(atoms_),
                reads(parameters_), reads(accounts_), reads(cmap_points_), reads(restraint_pairs_),
                reads(energy_groups_), reads(domain_->positions), reads(domain_->slot_of_atom), reads(domain_->images),
                reads(domain_->box), adds_to(forces), adds_to(domain_->ledger.sums()), adds_to(domain_->status),
                step.offset);
  }

  void observe(Record record, std::vector<Observable>& observables) const override {
    if (const int entry = tables_.violation_entry; entry >= 0)
      observables.push_back({"D.R.Viol. (nm)", "nm", record[entry]});
    tables_.groups_nonbonded.observe(record, observables);
    tables_.groups_14.observe(record, observables);
  }

 private:
  void upload_items() {
    Device& device = domain_->device();
    // Vectors know only the shortest image.
    const int in_runs = bonded::vector_forms & ~(domain_->images.size() > 0 ? 1 << bonded::form_pair : 0);
    const auto [tiles, runs] = bonded::pack_items(tables_, *domain_, run_kernel_ ? in_runs : 0);
    items_ = device.upload_if_any(tiles.items);
    atoms_ = device.upload_if_any(tiles.atoms);
    runs_ = device.upload_if_any(runs.runs);
    run_atoms_ = device.upload_if_any(runs.atoms);
    run_sets_ = device.upload_if_any(runs.parameter_sets);
  }

  Domain* domain_;
  bonded::Tables tables_;
  KernelOptions options_;
  std::unique_ptr<Kernel> run_kernel_;
  Buffer<bonded::Run> runs_;
  Buffer<int> run_sets_;
  Buffer<Int4> items_, run_atoms_;
  Buffer<Int2> atoms_, restraint_pairs_;
  Buffer<bonded::Parameters> parameters_;
  Buffer<bonded::Accounts> accounts_;
  Buffer<Float4> cmap_points_;
  Buffer<std::uint8_t> energy_groups_;
};

bool needs_reference(const Interaction& interaction) {
  return interaction.kind == InteractionKind::position_restraint ||
         interaction.kind == InteractionKind::flat_bottom_restraint;
}

}  // namespace

std::unique_ptr<ForceTerm> make_bonded(Domain& domain, const System& system, const RunParams& params, TimeScale scale) {
  bonded::Tables tables = bonded::make_tables(system, params, scale, domain.ledger);
  if (tables.series.empty()) return nullptr;
  return std::make_unique<Bonded>(domain, system, std::move(tables));
}

std::vector<std::string> unsupported_bonded(const System& system, const RunParams& /*params*/) {
  std::set<std::string> found;
  for (const MoleculeType& type : system.molecule_types) {
    for (const Interaction& interaction : type.interactions) {
      if (interaction.kind != InteractionKind::flat_bottom_restraint) continue;
      const double geometry = system.interaction_params[interaction.params].a[0];
      if (!bonded::flat_bottom_axes(geometry)) found.insert(text("flat-bottomed restraints of geometry {}", geometry));
    }
  }
  for (const MoleculeBlock& block : system.blocks) {
    const MoleculeType& type = system.molecule_types[block.type];
    if (block.restraint_positions_a.size() < block.count * type.atoms.size() &&
        std::ranges::any_of(type.interactions, needs_reference)) {
      found.insert(text("position restraints without reference positions, in molecule {}", type.name));
    }
  }
  if (std::ranges::any_of(system.intermolecular, needs_reference)) {
    found.insert("position restraints among the intermolecular interactions");
  }
  return {found.begin(), found.end()};
}

}  // namespace octomd
