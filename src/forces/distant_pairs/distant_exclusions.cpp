#include "forces/distant_pairs/distant_exclusions.h"

#include <vector>

#include "forces/bonded/group_pair_entries.h"
#include "forces/bonded/kinds.h"
#include "forces/pme/dispersion_strengths.h"
#include "pairs/potential.h"

namespace octomd {
namespace {

#include "forces/distant_pairs/layout.inc"

class DistantExclusions final : public ForceTerm {
 public:
  DistantExclusions(Domain& domain, const System& system, const RunParams& params, const Splitting& splitting,
                    const LongMolecules& molecules)
      : domain_(&domain),
        system_(&system),
        params_(params.nonbonded),
        molecules_(&molecules),
        coulomb_entry_(domain.ledger.entry(EnergyTerm::coulomb)),
        lj_entry_(domain.ledger.entry(EnergyTerm::lj)),
        first_group_entry_(groups_.claim(system, domain.ledger)) {
    set_potential_options(options_, make_pair_potential(params, splitting));
    options_.set("OPT_EWALD", params_.coulomb == CoulombKind::ewald)
        .set("OPT_LJ_MESH", params_.lj_pme.has_value())
        .set("OPT_COULOMB_CUTOFF", coulomb_cutoff(params_, splitting))
        .set("OPT_LJ_CUTOFF", params_.lj_cutoff)
        .set("OPT_FADE_CUTOFF", molecules.cutoff());
    follow_long_molecules();
  }

  void follow_long_molecules() override {
    if (domain_->images.size() == 0) return;
    const System& system = *system_;
    const Groups& groups = system.groups(GroupKind::energy);
    const auto mesh_c6 = params_.lj_pme ? mesh_c6_table(system, *params_.lj_pme) : std::vector<double>();
    std::vector<DistantExclusion> own;
    system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
      for (const MoleculePair& pair : molecules_->of(type).distant) {
        if (!pair.is_plain_exclusion || !domain_->ownership.owns(first + pair.first)) continue;
        const AtomState &a = type.atoms[pair.first].a, &b = type.atoms[pair.second].a;
        const AtomId i = first + pair.first, j = first + pair.second;
        const LennardJones& lj = system.lj(a.lj_type, b.lj_type);
        domain_->need(j);
        own.push_back(
            {i, j,
             first_group_entry_ < 0 ? -1 : first_group_entry_ + bonded::group_pair_offset(groups.of(i), groups.of(j)),
             static_cast<float>(coulomb_constant(params_) * a.charge * b.charge), static_cast<float>(6 * lj.c6),
             static_cast<float>(12 * lj.c12),
             static_cast<float>(params_.lj_pme ? mesh_c6[a.lj_type * system.lj_type_count + b.lj_type] : 0)});
      }
    });
    pairs_ = domain_->device().upload_if_any(own);
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    const auto count = static_cast<int>(pairs_.size());
    if (count == 0) return;
    const Domain& domain = *domain_;
    Kernel& kernel = domain.device().kernel({.file = "forces/distant_pairs/distant_exclusions.kernel",
                                             .name = "distant_exclusions",
                                             .options = KernelOptions(options_).set("OPT_SUMS", step.virial),
                                             .group_size = domain.device().properties().subgroup_kernel_size(128)});
    plan.launch_items(kernel, count, reads(pairs_), count, reads(domain.positions), reads(domain.slot_of_atom),
                      reads(domain.images), reads(domain.box), adds_to(forces),
                      adds_to(step.virial ? domain.ledger.sums() : Buffer<double>()), int{step.energy}, coulomb_entry_,
                      lj_entry_);
  }

  void observe(Record record, std::vector<Observable>& observables) const override {
    groups_.observe(record, observables);
  }

 private:
  Domain* domain_;
  const System* system_;
  NonbondedParams params_;
  const LongMolecules* molecules_;
  bonded::GroupPairEntries groups_{"SR"};
  int coulomb_entry_, lj_entry_, first_group_entry_;
  KernelOptions options_;
  Buffer<DistantExclusion> pairs_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_distant_exclusions(Domain& domain, const System& system, const RunParams& params,
                                                   const Splitting& splitting, const LongMolecules& molecules) {
  return std::make_unique<DistantExclusions>(domain, system, params, splitting, molecules);
}

}  // namespace octomd
