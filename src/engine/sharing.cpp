#include "engine/sharing.h"

#include <utility>

#include "model/check.h"

namespace octomd {
namespace {

/// A first guess. The list's buffer is for pairs, and lets a few of them through.
double expected_drift(const ListSettings& list, const RunParams& params) {
  return list.outer_radius - pair_cutoff(params.nonbonded) + 0.1;
}

}  // namespace

Sharing::Sharing(Domain& domain, ForceField& forces, Integrator& integrator, const System& system,
                 const RunParams& params, const State& state, const DecompositionSettings& settings)
    : domain_(&domain),
      forces_(&forces),
      integrator_(&integrator),
      decomposition_(domain, forces.halo(), system, params, state, settings,
                     expected_drift(forces.pair_list().settings(), params)) {
  repartition();
}

void Sharing::repartition() {
  Plan plan;
  integrator_->add_tasks_before_search(plan);
  domain_->device().run(std::move(plan));
  forces_->place_sites();

  Share share = decomposition_.migrate();
  share.follows_trouble = std::exchange(follows_trouble_, false);
  integrator_->take_share(share);
  forces_->take_share(share);
  const PairList& list = forces_->pair_list();
  decomposition_.import_atoms(share, list.settings().outer_radius, list.grid().most_fillers());
  forces_->search_share();
}

void Sharing::note_trouble(int trouble) {
  follows_trouble_ = true;
  decomposition_.note_trouble(trouble);
}

}  // namespace octomd
