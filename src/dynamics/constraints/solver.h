#pragma once

#include <memory>
#include <vector>

#include "domain/domain.h"
#include "model/frame.h"
#include "model/run_params.h"

namespace octomd {

class Clusters;
class Networks;

/// SETTLE, LINCS and SHAKE on their own, for what is not a plain time step. It must not outlive its Domain.
///
/// Corrections point along the bonds as they are in Domain::positions, which it only reads. Atoms yield in proportion
/// to their inverse masses, or equally if the run is a minimisation; along a frozen axis they do not.
/// The arrays that it corrects are by place, and keep their w.
class ConstraintSolver {
 public:
  /// It claims a ledger entry.
  ConstraintSolver(Domain& domain, const System& system, const RunParams& params);
  ~ConstraintSolver();

  /// These two are of the whole system.
  bool empty() const { return is_empty_; }
  bool has_networks() const { return has_networks_; }

  /// Corrects `moves` so that the positions plus the moves satisfy the constraints. Where they cannot, it reports
  /// trouble_constraint to `status`, and the moves are of no use. With `measure`, the ledger gets what observe() needs.
  void constrain(Plan& plan, const Buffer<Float4>& moves, const Buffer<Status>& status, bool measure = false) const;

  /// Removes from `vectors` what would change the length of a constraint. With `virial`, they are forces, and the
  /// virial of the corrections goes to the ledger.
  void project(Plan& plan, const Buffer<Float4>& vectors, bool virial = false) const;

  /// Appends "Constr. rmsd" if LINCS has work to do.
  void observe(Record record, std::vector<Observable>& observables) const;

  /// Its two parts, for the update that has them fused in.
  const Clusters& clusters() const { return *clusters_; }
  const Networks& networks() const { return *networks_; }
  /// The atoms' tags, by place.
  const Buffer<int>& tags() const { return tags_; }
  /// The ledger entry for the sum of the squares of the relative errors in length.
  int deviation_entry() const { return deviation_entry_; }

 private:
  Domain* domain_;
  int deviation_entry_;
  int lincs_count_ = 0;
  bool is_empty_, has_networks_;
  Buffer<int> tags_;
  std::unique_ptr<Clusters> clusters_;
  std::unique_ptr<Networks> networks_;
};

}  // namespace octomd
