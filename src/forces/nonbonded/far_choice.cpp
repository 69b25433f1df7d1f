#include "forces/nonbonded/far_choice.h"

#include <cmath>

#include "forces/nonbonded/far_forces.h"
#include "forces/nonbonded/nonbonded.h"
#include "pairs/effective_density.h"

namespace octomd {
namespace {

double rms_difference(const std::vector<Vec3f>& a, const std::vector<Vec3f>& b) {
  double squares = 0;
  for (std::size_t atom = 0; atom < a.size(); ++atom)
    squares += dot(widen(a[atom] - b[atom]), widen(a[atom] - b[atom]));
  return std::sqrt(squares / static_cast<double>(a.size()));
}

}  // namespace

bool suits_far_entries(const System& system, const RunParams& params) {
  constexpr double longest_cutoff = 1.45;  // The kernel's u ends at 1 nm^2.
  constexpr int most_lj_types = 96;        // Each takes local memory.
  const NonbondedParams& pairs = params.nonbonded;
  return pairs.coulomb == CoulombKind::ewald && pairs.lj_modifier == LjModifier::force_switch &&
         pairs.lj_cutoff == pairs.coulomb_cutoff && pairs.lj_cutoff <= longest_cutoff &&
         AtomKinds(system).type_count() <= most_lj_types;
}

FarChoice choose_far_entries(Device& device, const System& system, const RunParams& params, const State& state,
                             const MeshChoice& mesh) {
  const Splitting& splitting = mesh.settings.splitting;
  const double cutoff = params.nonbonded.lj_cutoff;
  if (splitting.is_gaussian() || splitting.cutoff != cutoff) return {};
  const AtomKinds kinds(system);
  ListSettings list{.outer_radius = 1.001 * cutoff, .inner_radius = 1.001 * cutoff, .far_radius = cutoff};
  Domain domain(device, system, params.periodic_z);
  PairList pairs(domain, system, kinds, state.box, effective_density(state, cutoff), cutoff, list);
  domain.set_box(state.box);
  domain.set_positions(state.positions);
  if (pairs.fit().trouble != trouble_none) return {};
  const auto term = make_nonbonded(domain, system, params, splitting, kinds, pairs);
  const auto forces_of = [&](StepKind kind) {
    Plan plan;
    domain.clear_forces(plan);
    pairs.add_tasks(plan, {kind});
    term->add_tasks(plan, {kind}, domain.forces);
    device.run(std::move(plan));
    return domain.read_forces();
  };
  const std::vector<Vec3f> exact = forces_of({.energy = true, .virial = true});
  for (const double share : {nearest_far_share, 0.8, 0.85}) {
    list.far_radius = share * cutoff;
    pairs.set_settings(list);
    const double error = rms_difference(forces_of({.search = true}), exact);
    if (std::hypot(mesh.error, error) <= mesh.input_error) return {list.far_radius, error};
  }
  return {};
}

}  // namespace octomd
