#pragma once

#include <vector>

#include "domain/domain.h"
#include "forces/pme/pass.h"
#include "model/run_params.h"

namespace octomd {

/// Whether the Ewald sum has a term in the total dipole: for `ewald-geometry` 3dc, or a finite `epsilon-surface`.
inline bool has_dipole_correction(const RunParams& params) {
  return params.pme.slab_correction || params.pme.epsilon_surface != 0;
}

/// That term, for the dipole of whole molecules. As in GROMACS, it adds nothing to the virial.
class DipoleCorrection {
 public:
  /// `charges` are by AtomId. The pass gives their weight and the ledger's entries. On steps with energies, the
  /// weighted dipole is added to three entries from `dipole_entry`.
  DipoleCorrection(Domain& domain, const System& system, const RunParams& params, const std::vector<float>& charges,
                   Pass pass, int dipole_entry);

  void give_weight() { pass_.has_weight = true; }
  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const;

 private:
  Domain* domain_;
  Pass pass_;
  int dipole_entry_;
  KernelOptions options_;
  double coefficient_ = 0, net_charge_ = 0;
  Buffer<int> anchors_;
  Buffer<float> charges_, branch_charges_;
  Buffer<double> moments_;
  Buffer<Float4> field_;
};

}  // namespace octomd
