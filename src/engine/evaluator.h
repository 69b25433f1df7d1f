#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "domain/atom_transfer.h"
#include "domain/domain.h"
#include "model/frame.h"
#include "model/host_force.h"
#include "model/run_params.h"
#include "model/state.h"
#include "pairs/list_settings.h"

namespace octomd {

class ForceField;

/// Forces and energies of single configurations, each with a fresh pair list and the input's own Ewald splitting:
/// what minimisers and reruns are built on. The arguments must outlive it.
class Evaluator {
 public:
  /// The domain starts with the state's positions and box. Without `tiles`, pairs are computed in rows.
  Evaluator(Device& device, const System& system, const RunParams& params, const State& state,
            std::optional<TileShape> tiles = {}, const std::vector<HostForce*>& host_forces = {});
  ~Evaluator();

  /// Callers may move the atoms, and may claim ledger entries before the first evaluation.
  Domain& domain() { return domain_; }

  /// Takes the box and the atoms, to be evaluated as those of `step`.
  void load(const State& state, std::int64_t step);

  /// Places the virtual sites, searches (which reassigns the slots), and leaves the forces in Domain::forces.
  /// Returns the closed ledger. Overlapping atoms may make energies and forces huge or not finite, which is no error.
  /// It throws if a term has no value, as for a broken FENE bond.
  std::vector<double> evaluate();

  /// The entries of an energy file up to "Potential", which is the last.
  std::vector<Observable> potential_energies(Record record) const;
  /// The entries that come after those of the dynamics, such as the energies of pairs of groups.
  std::vector<Observable> extra_energies(Record record) const;
  /// Fills Frame::samples.
  void sample(Record record, Frame& frame) const;

 private:
  const System* system_;
  Domain domain_;
  std::unique_ptr<ForceField> force_field_;
  // Replicas wait for these copies at each exchange, so they are queued.
  AtomTransfer transfer_;
  std::unique_ptr<PinnedMemory> clean_status_, found_status_, found_record_;
  Buffer<double> record_;
  std::unique_ptr<Executable> executable_;
};

}  // namespace octomd
