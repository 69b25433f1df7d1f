#include "forces/nonbonded/nonbonded.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/text.h"
#include "forces/nonbonded/coefficients.h"
#include "forces/nonbonded/far_forces.h"
#include "forces/nonbonded/row_shape.h"
#include "forces/nonbonded/rows_cpu.h"
#include "forces/pme/dispersion_strengths.h"
#include "model/check.h"
#include "pairs/potential.h"
#include "pairs/row_groups.h"

namespace octomd {
namespace {

/// Whether the repulsion's force may be switched by the same factor as the dispersion's, which saves a tenth of a
/// pair's work. It may if that changes no pair's force by more than single precision rounds Coulomb's.
bool may_share_switch(const exact::PairPotential& potential, const NonbondedParams& params, double largest_c12) {
  constexpr double rounding = 5e-5;  // In kJ/mol/nm.
  const double width = params.lj_cutoff - params.lj_switch;
  if (potential.lj_switch != exact::lj_force_switch || width > 1) return false;
  constexpr int samples = 16;
  for (int k = 1; k < samples; ++k) {
    const double r = params.lj_switch + width * k / samples;
    const auto force = [&](double c6, double c12) {
      return exact::cut_lennard_jones(&potential, r * r, 1 / r, c6, c12).force * r;
    };
    if (12 * largest_c12 * std::abs(force(0, 1) + force(1, 0) / std::pow(r, 6)) > rounding) return false;
  }
  return true;
}

class Nonbonded final : public ForceTerm {
 public:
  Nonbonded(Domain& domain, const System& system, const RunParams& params, const Splitting& splitting,
            const AtomKinds& kinds, const PairList& list, PairWork work)
      : domain_(&domain),
        list_(&list),
        work_(work),
        group_names_(system.groups(GroupKind::energy).names),
        type_count_(kinds.type_count()),
        coulomb_entry_(domain.ledger.entry(EnergyTerm::coulomb)),
        lj_entry_(domain.ledger.entry(EnergyTerm::lj)),
        first_group_entry_(domain.ledger.reserve(group_count() > 1 ? 2 * group_count() * group_count() : 0)),
        in_nm_(coefficients_in_nm(domain.device(), system, params, splitting, kinds)) {
    const NonbondedParams& nonbonded = params.nonbonded;
    const double cutoff = pair_cutoff(nonbonded);
    const exact::PairPotential potential = make_pair_potential(params, splitting);
    cpu_settings_ = {potential,
                     coulomb_constant(nonbonded),
                     cutoff,
                     coulomb_cutoff(nonbonded, splitting),
                     nonbonded.lj_cutoff,
                     type_count_,
                     group_count(),
                     false,
                     false,
                     work.piece,
                     work.pieces};
    exclusion_cutoff_ = exclusion_cutoff(nonbonded, splitting);
    options_.set("OPT_LJ_MESH", nonbonded.lj_pme.has_value())
        .set("OPT_ENERGY_GROUPS", group_count())
        .set("OPT_LJ_TYPES", type_count_);
    if (nonbonded.lj_pme) upload_mesh_c6(system, *nonbonded.lj_pme, kinds);
    shares_switch_ = may_share_switch(potential, nonbonded, in_nm_.largest_c12);
    if (!domain.device().is_cpu() && !list.tiles && list.settings().far_radius == 0)
      for_clamping_ = coefficients_for_clamping(domain.device(), system, params, splitting, kinds);
    if (list.settings().far_radius > 0) cpu_settings_.far = fit_far_forces(potential, cutoff);
    set_far_options(options_, cpu_settings_.far.value_or(FarForces{}));
    follow_long_molecules();
  }

  void follow_long_molecules() override {
    cpu_settings_.fade_cutoff = domain_->images.size() > 0 ? exclusion_cutoff_ : 0;
    RowSettings settings = cpu_settings_;
    variants_ = {};
    cpu_kernels_.clear();
    for (int kind = 0; kind < 3 && domain_->device().is_cpu(); ++kind) {
      settings.energy = kind == 2;
      settings.virial = kind > 0;
      variants_[kind] = cpu_kernels_.emplace_back(make_cpu_row_kernel(settings)).get();
    }
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const Domain& domain = *domain_;
    const Buffer<double> ledger = step.virial ? domain.ledger.sums() : Buffer<double>{};
    if (list_->tiles) {
      add_tile_task(plan, step, *list_->tiles, forces, ledger);
      return;
    }
    const RowSet& rows = list_->rows_at(step);
    const Range part{0, list_->grid().cluster_count()};
    const auto launch = [&](int groups, int first_cluster, const auto&... more) {
      plan.launch(row_kernel(step), groups, first_cluster, reads(domain.positions), reads(list_->grid().kind_of_slot),
                  reads(domain.box), reads(rows.entries), reads(list_->masks), reads(rows.extents), list_->room(),
                  reads(coefficients(step).lj_table), reads(mesh_c6_), adds_to(forces), adds_to(ledger), coulomb_entry_,
                  lj_entry_, first_group_entry_, more...);
    };
    if (!cpu_kernels_.empty()) {
      launch(part.size(), part.first);
      return;
    }
    const Range clusters = part.piece(work_.piece, work_.pieces);
    const int per_group = rows_per_group(domain.device().properties());
    // A search's own step does not wait for the order, and pieces should be of like cost.
    const Buffer<int>& order = step.search || work_.pieces > 1 ? list_->plain_order : list_->order;
    launch((clusters.size() + per_group - 1) / per_group, clusters.first, clusters.end, reads(order));
  }

  void observe(Record record, std::vector<Observable>& observables) const override {
    const int groups = group_count();
    for (int a = 0; groups > 1 && a < groups; ++a) {
      for (int b = a; b < groups; ++b) {
        for (const int part : {0, 1}) {
          const auto energy = [&](int i, int j) { return record[first_group_entry_ + 2 * (i * groups + j) + part]; };
          observables.push_back({text("{}-SR:{}-{}", part == 0 ? "Coul" : "LJ", group_names_[a], group_names_[b]),
                                 "kJ/mol", energy(a, b) + (a == b ? 0 : energy(b, a))});
        }
      }
    }
  }

 private:
  int group_count() const { return std::max(1, static_cast<int>(group_names_.size())); }

  void upload_mesh_c6(const System& system, LjGridRule rule, const AtomKinds& kinds) {
    const std::vector<double> system_table = mesh_c6_table(system, rule);
    std::vector<float> table;
    for (const int i : kinds.system_types) {
      for (const int j : kinds.system_types)
        table.push_back(i < 0 || j < 0 ? 0 : static_cast<float>(system_table[i * system.lj_type_count + j]));
    }
    mesh_c6_ = domain_->device().upload(table);
  }

  bool clamps(Step step) const { return for_clamping_ && !step.virial && !step.energy; }
  const PairCoefficients& coefficients(Step step) const { return clamps(step) ? *for_clamping_ : in_nm_; }

  KernelOptions options_for(Step step) const {
    return KernelOptions(options_)
        .add(coefficients(step).options)
        .set("OPT_FADE_CUTOFF2", std::pow(cpu_settings_.fade_cutoff / coefficients(step).unit, 2))
        .set("OPT_CLAMPS", clamps(step))
        .set("OPT_ENERGY", step.energy)
        .set("OPT_VIRIAL", step.virial)
        .set("OPT_SHARED_SWITCH", shares_switch_ && !step.virial && !step.energy);
  }

  void add_tile_task(Plan& plan, Step step, const TileList& tiles, const Buffer<Float4>& forces,
                     const Buffer<double>& ledger) const {
    const bool prunes = list_->pair_kernel_prunes(step);
    TileList::Launch launch = tiles.launch({.file = "forces/nonbonded/tiles.kernel",
                                            .name = "pair_tiles",
                                            .options = options_for(step).set("OPT_PRUNE", prunes)});
    // This allows 128 registers. Left to itself, NVIDIA's compiler takes fewer and spills.
    launch.spec.min_resident_groups = 512 / launch.spec.group_size;
    const Buffer<std::uint32_t> none;
    plan.launch(domain_->device().kernel(launch.spec), tiles.list_count() * launch.groups_per_list,
                reads(domain_->positions), reads(list_->grid().kind_of_slot), reads(domain_->box), launch.layout,
                reads(tiles.lengths), reads(tiles.entries), reads(tiles.outer_masks),
                reads(prunes ? none : tiles.inner_masks), writes(prunes ? tiles.inner_masks : none),
                reads(tiles.exclusions), static_cast<float>(list_->settings().inner_radius), reads(in_nm_.lj_table),
                reads(mesh_c6_), adds_to(forces), adds_to(ledger), coulomb_entry_, lj_entry_, first_group_entry_);
  }

  Kernel& row_kernel(Step step) const {
    Kernel*& variant = variants_[step.energy ? 2 : step.virial ? 1 : 0];
    if (variant != nullptr) return *variant;
    const DeviceProperties& properties = domain_->device().properties();
    KernelOptions options = options_for(step);
    // Bodies for fewer LJ atoms repay their build time only on a GPU, and only on the steps that are common.
    options.set("OPT_LJ_BODIES", properties.is_gpu && !step.energy);
    const bool list_has_far = list_->settings().far_radius > 0;
    // Energies and the virial are always in single precision.
    const bool takes_far = list_has_far && !step.virial && !step.energy;
    const RowShape shape = row_shape(properties, list_->grid().cluster_count(), type_count_, takes_far);
    options.set("OPT_LIST_HAS_FAR", list_has_far)
        .set("OPT_FAR", takes_far)
        .set("OPT_UNITS_PER_NM", 1 / coefficients(step).unit)
        .set("OPT_EARLY_LOADS", shape.has_early_loads)
        .set("SIZE_STAGED_LJ_TYPES", shape.staged_types);
    variant =
        &domain_->device().kernel({.file = "forces/nonbonded/rows.kernel",
                                   .name = "pair_rows",
                                   .options = options,
                                   .group_size = shape.subgroups * properties.subgroup_width,
                                   .min_resident_groups = step.virial ? 16 / shape.subgroups : shape.resident_groups,
                                   .large_local_bytes = shape.staged_bytes});
    return *variant;
  }

  Domain* domain_;
  const PairList* list_;
  PairWork work_;
  std::vector<std::string> group_names_;
  int type_count_, coulomb_entry_, lj_entry_, first_group_entry_;
  PairCoefficients in_nm_;
  std::optional<PairCoefficients> for_clamping_;
  double exclusion_cutoff_;
  RowSettings cpu_settings_;
  bool shares_switch_ = false;
  KernelOptions options_;
  Buffer<float> mesh_c6_;
  std::vector<std::unique_ptr<Kernel>> cpu_kernels_;
  mutable std::array<Kernel*, 3> variants_{};
};

}  // namespace

std::unique_ptr<ForceTerm> make_nonbonded(Domain& domain, const System& system, const RunParams& params,
                                          const Splitting& splitting, const AtomKinds& kinds, const PairList& list,
                                          PairWork work) {
  return std::make_unique<Nonbonded>(domain, system, params, splitting, kinds, list, work);
}

}  // namespace octomd
