#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/box.h"
#include "decomposition/settings.h"

namespace octomd {

/// What decides how a box may be cut.
struct CutProblem {
  Box box{};
  bool periodic_z = true;
  double cutoff = 0;
  bool has_mesh = false;
};

/// The counts for `ranks` that need the least traffic, or `asked` unless that is all zeros. If the box is too small
/// for them, the error says how many ranks would do.
DomainCounts choose_domain_counts(const CutProblem& problem, int ranks, DomainCounts asked);

/// Cuts the periodic cell into slabs along the first box vector, each slab into bars along the second, and each bar
/// into domains along the third. Each slab and bar has cuts of its own, so any load can be evened out. Positions are in
/// fractions of the box vectors, and the third vector's index runs fastest in a rank.
class DomainGrid {
 public:
  /// Each domain gets about as many of the `points`.
  DomainGrid(DomainCounts counts, std::vector<Vec3> points);

  const DomainCounts& counts() const { return counts_; }

  int rank_at(Vec3 point) const;
  Vec3 centre(int rank) const;

  /// Whether `rank` computes the pairs between its atoms and those of `other`. Exactly one of two ranks does, and each
  /// does for about half of its neighbours.
  bool hosts(int rank, int other) const;

  /// Moves the cuts part of the way to where each rank would have the same load.
  void balance(std::span<const double> loads);

 private:
  std::array<int, 3> place_of(int rank) const;
  void cut_evenly(int axis, int parent, std::span<Vec3> points);

  DomainCounts counts_;
  /// For each axis, and each piece that the axes before it have made: the borders, from 0 to 1.
  std::array<std::vector<std::vector<double>>, 3> borders_;
};

}  // namespace octomd
