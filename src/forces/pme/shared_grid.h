#pragma once

#include <array>
#include <vector>

#include "decomposition/mailbox.h"
#include "decomposition/share.h"
#include "domain/domain.h"

namespace octomd {

/// How a mesh lays out its arrays, in floats.
struct GridLayout {
  std::array<int, 3> points{};
  int order = 0;
  int row = 0, plane = 0;  ///< The pitches of a real grid, which is [x][y][z].
  int overhang = 0;        ///< The points past the end of a row that stand for its first ones.
  /// The spectrum is [x][column], and a work-group of the solver takes a column for all x.
  int mode_plane = 0, column = 0, column_count = 0;

  friend bool operator==(const GridLayout&, const GridLayout&) = default;
};

/// A mesh's arrays, and the messages that let ranks work on it together. For a rank that is alone it adds no task.
///
/// A rank spreads and gathers in the *brick* around its atoms, transforms its own planes along y and z, and solves its
/// own columns along x. A point has the same place in every rank's arrays, so the kernels only need to know their
/// range. CPU ranks that are all on one node have one spectrum and one potential between them. They copy neither, and
/// any of them may solve any column, or transform any plane back.
class SharedGrid {
 public:
  struct Arrays {
    std::unique_ptr<SharedMemory> common;  ///< Holds the spectrum and the potential, or is null.
    int* counters = nullptr;               ///< It also has a few of these, which start at zero.
    Buffer<float> charges, spectrum, potential;
  };

  SharedGrid(Domain& domain, const GridLayout& layout);

  Range planes() const { return planes_of(domain_->peers.rank()); }
  Range columns() const { return columns_of(domain_->peers.rank()); }

  /// Earlier plans are then void.
  void take_share(const Share& share);

  /// The grid cells along an axis in which this rank's atoms must stay. The range may go on past the edge of the grid.
  Range cells(int axis) const;
  /// Adds a task that reports an atom outside them, for a mesh whose spreading does not.
  void check_region(Plan& plan, Step step) const;

  /// In the order of a step.
  void collect_charges(Plan& plan);
  void turn_to_columns(Plan& plan);
  void turn_to_planes(Plan& plan);
  void return_potential(Plan& plan);

  const Arrays arrays;

 private:
  /// The parts of an array that a message to or from each rank carries.
  struct Parts {
    std::vector<int> floats;  ///< For each rank.
    int plane_count = 0;
    Buffer<Int2> planes;  ///< These two are as shared_grid.kernel describes them.
    Buffer<Int4> blocks;
  };

  Range planes_of(int rank) const;
  Range columns_of(int rank) const;
  template <typename BlocksFor>
  Parts make_parts(BlocksFor blocks_for) const;
  std::vector<Int4> brick_blocks(const Region& region, Range planes) const;
  std::vector<Int4> spectrum_blocks(Range planes, Range columns) const;
  Kernel& kernel(const char* name) const;
  void exchange(Plan& plan, Mailbox& mailbox, const Buffer<float>& array, const Parts& from, const Parts& to,
                bool moves);

  Domain* domain_;
  GridLayout layout_;
  Region region_{.half_widths = {1, 1, 1}};
  Parts own_brick_, other_bricks_, own_planes_, own_columns_;
  Mailbox charges_, to_columns_, to_planes_, potential_;
};

}  // namespace octomd
