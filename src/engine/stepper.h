#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "domain/atom_transfer.h"
#include "dynamics/coupling/volume_moves.h"
#include "engine/domain_check.h"
#include "engine/force_field.h"
#include "engine/kernel_time.h"
#include "engine/pending_batch.h"
#include "engine/plan_cache.h"
#include "forces/host/host_forces.h"
#include "pairs/list_watch.h"

namespace octomd {

/// The parts of a simulation on one device, and the batches of steps that are on their way through it. It knows nothing
/// of what comes next. With several ranks, all make the same calls. The arguments must outlive it.
class Stepper {
 public:
  /// The grids are laid out for `origin`.
  Stepper(Device& device, const System& system, const RunParams& params, const State& state, const State& origin,
          const Tuning& tuning, const Decomposition& decomposition, const std::vector<HostForce*>& host_forces);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  Domain& domain() { return domain_; }
  const Domain& domain() const { return domain_; }
  const Peers& peers() const { return domain_.peers; }
  const ForceField& forces() const { return forces_; }
  const Integrator& integrator() const { return *integrator_; }

  bool can_launch() const { return !idle_.empty(); }
  /// The first rank's batch counts, since only it knows what the reporters need. Returns the step after it.
  std::int64_t launch(Batch batch, bool in_pieces = false);

  /// Whether that would build no plan.
  bool is_prepared(const std::vector<Piece>& pieces) const;
  void prepare(const std::vector<Piece>& pieces);

  /// Waits for the oldest batch, which stays valid until the next launch.
  struct Outcome {
    PendingBatch& pending;
    Status status;
  };
  Outcome wait();
  /// The first rank's has all atoms.
  Frame frame(const PendingBatch& pending, const Batch::Report& report) const;

  /// Drops the pending batches, and goes back to a snapshot from before `step`. A search must follow.
  void roll_back(const Snapshot& snapshot, std::int64_t step);
  /// The same, to the start of the oldest pending batch if there is one.
  void drop_batches(std::int64_t step);

  // These are for when no batch is pending. A search must follow the first five.

  /// Grows the lists, if the undone batch has found them too small.
  void make_room(int trouble);
  /// As in Domain.
  void lay_out();
  void set_list(const ListSettings& list);
  /// As in LongMolecules.
  void widen(int molecule_type);
  void set_state(const State& state);

  /// The first rank's has all atoms.
  State read_state(std::int64_t step);
  /// Only the box, positions and velocities.
  void read_atoms(State& state) { transfer_.read(state); }
  void follow_parameters();
  void meet(const AllGather& all_gather) { forces_.meet(all_gather); }
  /// Lines for the log.
  std::vector<std::string> describe_domains() const;
  std::vector<std::string> describe_traffic() const { return domain_.describe_traffic(steps_launched_); }
  Snapshot& spare_snapshot() const { return idle_.back()->backup(); }
  /// The kernels of the rank whose sum is the largest. It leaves the atoms in no useful state.
  std::vector<KernelTime> profile(const Batch& batch);

 private:
  Plan plan_piece(const Piece& piece);
  Executable& executable_of(const Piece& piece);

  const RunParams* params_;
  DomainCheck check_;
  Domain domain_;
  ForceField forces_;
  ListWatch watch_;
  AtomTransfer transfer_;
  std::unique_ptr<Integrator> integrator_;
  std::optional<MonteCarloBarostat> barostat_;
  BatchOutput output_;
  PlanCache plans_;
  std::vector<std::unique_ptr<PendingBatch>> idle_;
  std::deque<std::unique_ptr<PendingBatch>> pending_;
  std::int64_t steps_launched_ = 0;
};

}  // namespace octomd
