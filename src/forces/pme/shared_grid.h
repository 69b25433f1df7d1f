#pragma once

#include <array>
#include <vector>

#include "domain/domain.h"
#include "forces/pme/grid_exchange.h"

namespace octomd {

/// How a mesh lays out its arrays, in floats. All pitches are even.
struct GridLayout {
  std::array<int, 3> points{};
  int order = 0;
  int row = 0, plane = 0;  ///< The pitches of a real grid, which is [x][y][z].
  /// The spectrum is [x][column], and a work-group of the solver takes a column for all x.
  int mode_plane = 0, column = 0, column_count = 0;
  int stores_parts = 0;  ///< Whether a rank's arrays have only the parts that it works on.

  friend bool operator==(const GridLayout&, const GridLayout&) = default;
};

/// A mesh's arrays, and the exchanges that let ranks work on it together.
///
/// A rank spreads and gathers in the *brick* around its home, transforms its own planes along y and z, and solves its
/// own columns along x. CPU ranks that are all on one node have one spectrum and one potential between them. They copy
/// neither, and any of them may solve any column, or transform any plane back.
class SharedGrid {
 public:
  SharedGrid(Domain& domain, const GridLayout& layout);

  Range planes() const { return planes_of(domain_->peers.rank()); }
  Range columns() const { return columns_of(domain_->peers.rank()); }

  /// The planes that `charges` and `potential` hold. The range may go on past the edge of the grid.
  Range slab() const { return slabs_[domain_->peers.rank()]; }
  /// Which of those is the first of planes().
  int first_plane_in_slab() const { return place_in_slab(domain_->peers.rank(), planes().first); }
  /// The floats from one x to the next in `by_columns`.
  int column_pitch() const;

  /// Takes up Domain::regions. Earlier plans are then void.
  void follow_layout();

  /// In the order of a step.
  void collect_charges(Plan& plan) { collecting_.add_tasks(plan); }
  void turn_to_columns(Plan& plan) { to_columns_.add_tasks(plan); }
  void turn_to_planes(Plan& plan) { to_planes_.add_tasks(plan); }
  void return_potential(Plan& plan) { returning_.add_tasks(plan); }

  /// A few counters that start at zero, if the ranks have their arrays in common; otherwise null.
  int* common_counters = nullptr;
  Buffer<float> charges, potential;
  /// The spectrum of the own planes, and of the own columns. Where either is all of it, they are one buffer.
  Buffer<float> by_planes, by_columns;

 private:
  Range planes_of(int rank) const;
  Range columns_of(int rank) const;
  int place_in_slab(int rank, int x) const;
  void share_arrays(Communicator& ranks);
  std::vector<GridRun> brick_runs(const Region& region, int holder, int transformer) const;
  std::vector<GridRun> spectrum_runs(int transformer, int solver) const;

  Domain* domain_;
  GridLayout layout_;
  bool stores_parts_;
  std::unique_ptr<SharedMemory> common_;
  std::vector<Range> slabs_;
  GridExchange collecting_, to_columns_, to_planes_, returning_;
};

}  // namespace octomd
