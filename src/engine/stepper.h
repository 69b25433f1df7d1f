#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/flight.h"
#include "engine/force_field.h"
#include "engine/kernel_time.h"
#include "engine/sharing.h"
#include "forces/host/host_forces.h"
#include "pairs/list_watch.h"

namespace octomd {

/// The parts of a simulation on one device, and the batches of steps that are on their way through it. It knows nothing
/// of what comes next. With several ranks, all make the same calls. The arguments must outlive it.
class Stepper {
 public:
  /// The grids are laid out for `origin`.
  Stepper(Device& device, const System& system, const RunParams& params, const State& state, const State& origin,
          const Tuning& tuning, const DecompositionSettings& decomposition, const std::vector<HostForce*>& host_forces);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  Domain& domain() { return domain_; }
  const Peers& peers() const { return domain_.peers; }
  const Integrator& integrator() const { return *integrator_; }
  /// Null if there are none.
  HostForces* host_forces() const { return host_.get(); }
  /// Null for a rank that is alone.
  const Decomposition* decomposition() const { return sharing_ ? &sharing_->decomposition() : nullptr; }

  bool can_launch() const { return !idle_.empty(); }
  /// The first rank's batch counts, since only it knows what the reporters need. Returns the step after it.
  std::int64_t launch(Batch batch);

  /// Waits for the oldest batch. Its flight is valid until the next launch.
  struct Landing {
    Flight& flight;
    Status status;
  };
  Landing land();
  /// The first rank's has all atoms.
  Frame frame(const Flight& flight, const Batch::Report& report) const;

  /// Drops the batches in flight, and goes back to a snapshot from before `step`. A search must follow.
  void go_back(const Snapshot& snapshot, std::int64_t step);
  /// The same, to the start of the oldest batch in flight if there is one.
  void drop_batches(std::int64_t step);
  /// Changes through these must follow one of those.
  void set_list(const ListSettings& list) { forces_.pair_list().set_settings(list); }
  ForceField& forces() { return forces_; }
  const ForceField& forces() const { return forces_; }
  /// Grows whatever the undone batch has found too small.
  void make_room(int trouble);

  // These are for when no batch is in flight.

  /// The first rank's has all atoms.
  State read_state(std::int64_t step) const;
  /// A search must follow.
  void replace_atoms(const State& state);
  Snapshot& spare_snapshot() const { return idle_.back()->backup(); }
  /// It leaves the atoms in no useful state.
  std::vector<KernelTime> profile(const Batch& batch);

 private:
  Plan plan_batch(const std::vector<StepKind>& kinds);
  void forget_plans();
  void deal_atoms();

  const RunParams* params_;
  Domain domain_;
  ForceField forces_;
  std::unique_ptr<HostForces> host_;
  ListWatch watch_;
  std::unique_ptr<Integrator> integrator_;
  std::unique_ptr<Sharing> sharing_;
  BatchOutput output_;
  std::map<std::vector<StepKind>, std::unique_ptr<Executable>> executables_;
  std::vector<std::unique_ptr<Flight>> idle_;
  std::deque<std::unique_ptr<Flight>> flying_;
};

}  // namespace octomd
