#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "decomposition/domain_grid.h"
#include "decomposition/halo.h"
#include "decomposition/settings.h"
#include "decomposition/share.h"
#include "model/state.h"

namespace octomd {

/// Decides which rank owns each atom and which others import it, and moves the atoms' data accordingly.
///
/// Atoms that constraints or virtual sites join have one owner, the rank of the first one's domain. Halos follow from
/// where each rank's atoms really are, so neither a domain's width nor the reach of an interaction has a limit.
/// Every rank calls the same members in the same order. It must not outlive its Domain and Halo.
class Decomposition {
 public:
  /// `drift` is how far, in nm, an atom is expected to move between two searches at most.
  Decomposition(Domain& domain, Halo& halo, const System& system, const RunParams& params, const State& state,
                const DecompositionSettings& settings, double drift);

  const DomainCounts& counts() const { return grid_.counts(); }

  /// Makes the next `migrate` start from these atoms instead of the device's.
  void load(const State& state);

  /// Moves the borders and hands over the atoms that have crossed one. The result is valid until the next call.
  Share migrate();

  /// Completes `migrate`: it chooses the halo for pairs within `radius`, and the ghosts that the share wants besides,
  /// and gives the domain its atoms. `spare_slots` is the room for fillers.
  void import_atoms(const Share& share, double radius, int spare_slots);

  /// For when a batch has been undone.
  void note_trouble(int trouble);

  /// Each rank has its own atoms' entries of `values`, and the first gets them all.
  void collect(std::vector<Vec3f>& values) const;

  /// Counts the time from `import_atoms` or else `start_steps` on, less that spent waiting for peers, as this rank's
  /// load.
  void start_steps();
  void end_steps(std::int64_t count);

  /// Lines for the first rank's log on the traffic and the balance so far.
  std::vector<std::string> describe_work() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Seconds = std::chrono::duration<double>;

  void hand_over(const std::vector<std::vector<Particle>>& leaving, const AtomsByRank& leaving_atoms);
  Region own_extent() const;
  AtomsByRank choose_halos(double radius) const;

  Domain* domain_;
  Halo* halo_;
  Communicator* ranks_;
  bool balances_load_;
  double drift_;
  DomainGrid grid_;
  std::vector<AtomId> leader_of_atom_;  ///< The first of the atoms that it shares an owner with.
  std::vector<int> owner_of_atom_;
  std::vector<bool> is_imported_;  ///< All false between calls.

  bool is_loaded_ = false;  ///< `particles_` are newer than the device's.
  Box box_{};
  std::vector<AtomId> owned_;
  std::vector<Particle> particles_;
  std::vector<Vec3> fractions_;
  std::vector<Region> extents_;  ///< Of each rank's atoms.

  Clock::time_point dealing_started_;
  std::optional<Clock::time_point> started_;
  double waited_before_ = 0;
  double recent_load_ = 0, total_load_ = 0, total_seconds_ = 0, dealing_seconds_ = 0;
  std::int64_t recent_steps_ = 0, total_steps_ = 0, undone_batches_ = 0;
};

}  // namespace octomd
