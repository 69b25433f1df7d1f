#pragma once

#include <optional>

#include "domain/domain.h"
#include "forces/pme/mesh_spec.h"
#include "forces/pme/pass.h"

namespace octomd {

/// Turns a grid of charges into a grid of potentials, by Fourier transforms. Real grids are [x][y][z].
/// It takes three launches if a yz plane suits local memory, and otherwise five.
class GridSolver {
 public:
  GridSolver(Domain& domain, const MeshSpec& spec);

  /// The grid `charges` holds `unit` times the strengths, and is left cleared.
  void add_tasks(Plan& plan, Step step, const Pass& pass, double unit) const;

  Buffer<float> charges, potential;

 private:
  struct Launch {
    Kernel* kernel = nullptr;
    int groups = 0;
  };

  void plan_planes(const MeshSpec& spec);
  void plan_lines(const MeshSpec& spec);
  void plan_solve(const MeshSpec& spec);

  Domain* domain_;
  GreenFunction green_;
  /// The spectrum is [x][kz][ky], and these are the pitches of kz and of x.
  int mode_row_ = 0, mode_plane_ = 0;
  int solve_lines_ = 0;
  Buffer<Float2> spectrum_;
  Buffer<Float4> plane_modes_, z_modes_, solve_tables_, line_table_;
  Launch planes_forward_, planes_back_, solve_, solve_with_sums_;
  std::optional<Launch> lines_;
};

/// The floats from one row along z to the next in a real grid.
inline int row_pitch(const MeshSpec& spec) { return (spec.grid[2] + 3) / 4 * 4; }

/// The options that describe the cell for reciprocal.inc.
KernelOptions cell_options(const MeshSpec& spec);

}  // namespace octomd
