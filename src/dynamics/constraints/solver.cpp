#include "dynamics/constraints/solver.h"

#include <cmath>

#include "decomposition/share.h"
#include "dynamics/atom_tags.h"
#include "dynamics/constraints/clusters.h"
#include "dynamics/constraints/networks.h"

namespace octomd {

ConstraintSolver::ConstraintSolver(Domain& domain, const System& system, const RunParams& params)
    : domain_(&domain), deviation_entry_(domain.ledger.reserve(1)) {
  const std::vector<int> tags = atom_tags(system, params);
  ConstraintPartition partition = partition_constraints(system, params, tags);
  tags_ = domain.device().upload(tags);
  clusters_ = std::make_unique<Clusters>(domain, partition.weights, params.constraints, tags_);
  networks_ = std::make_unique<Networks>(domain, params.constraints, tags_);
  lincs_count_ = params.constraints.shake ? 0 : partition.general_count;
  has_networks_ = !partition.links.empty();
  is_empty_ = !has_networks_ && partition.stars.empty() && partition.waters.empty();
  if (domain.peers.is_alone()) {
    clusters_->set_atoms(partition);
    networks_->set_links(partition, partition.weights);
  } else {
    whole_ = std::make_unique<ConstraintPartition>(std::move(partition));
  }
}

ConstraintSolver::~ConstraintSolver() = default;

void ConstraintSolver::take_share(const Share& share) {
  const ConstraintPartition owned = owned_part(*whole_, share);
  clusters_->set_atoms(owned);
  networks_->set_links(owned, whole_->weights);
}

void ConstraintSolver::constrain(Plan& plan, const Buffer<Float4>& moves, const Buffer<Status>& status,
                                 bool measure) const {
  const ConstraintJob job{.deviation_entry = measure ? deviation_entry_ : -1};
  clusters_->solve(plan, moves, job, status);
  networks_->solve(plan, moves, job, status);
}

void ConstraintSolver::project(Plan& plan, const Buffer<Float4>& vectors, bool virial) const {
  const ConstraintJob job{.project = 1, .virial_factor = virial ? -0.5F : 0.0F, .deviation_entry = -1};
  clusters_->solve(plan, vectors, job, domain_->status);
  networks_->solve(plan, vectors, job, domain_->status);
}

void ConstraintSolver::observe(Record record, std::vector<Observable>& observables) const {
  if (lincs_count_ > 0) observables.push_back({"Constr. rmsd", "", std::sqrt(record[deviation_entry_] / lincs_count_)});
}

}  // namespace octomd
