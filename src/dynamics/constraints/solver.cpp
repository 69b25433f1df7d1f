#include "dynamics/constraints/solver.h"

#include <cmath>

#include "dynamics/atom_tags.h"
#include "dynamics/constraints/clusters.h"
#include "dynamics/constraints/networks.h"

namespace octomd {

ConstraintSolver::ConstraintSolver(Domain& domain, const System& system, const RunParams& params)
    : domain_(&domain), deviation_entry_(domain.ledger.reserve(1)) {
  const std::vector<int> tags = atom_tags(system, params);
  const ConstraintPartition whole = partition_constraints(system, params, tags);
  lincs_count_ = params.constraints.shake ? 0 : whole.general_count;
  has_networks_ = !whole.links.empty();
  is_empty_ = !has_networks_ && whole.stars.empty() && whole.waters.empty();
  const ConstraintPartition owned = owned_part(whole, domain.ownership);
  tags_ = domain.device().upload(domain.ownership.by_place(tags));
  clusters_ = std::make_unique<Clusters>(domain, owned, params.constraints, tags_);
  networks_ = std::make_unique<Networks>(domain, owned, params.constraints, tags_);
}

ConstraintSolver::~ConstraintSolver() = default;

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
