#pragma once

#include <optional>

#include "domain/domain.h"
#include "forces/pme/mesh_spec.h"
#include "forces/pme/pass.h"
#include "forces/pme/shared_grid.h"

namespace octomd {

/// Turns a grid of charges into a grid of potentials, by Fourier transforms. Real grids are [x][y][z].
/// It takes three launches if a yz plane suits local memory, and otherwise five. Where each launch costs the host
/// microseconds, a small grid takes one.
class GridSolver {
 public:
  GridSolver(Domain& domain, const MeshSpec& spec);

  /// The charges are `unit` times the strengths, and are left cleared.
  void add_tasks(Plan& plan, Step step, const Pass& pass, double unit);

  SharedGrid grid;

 private:
  /// The spectrum is [x][kz][ky], in complex numbers.
  struct Shape {
    Shape(const DeviceProperties& device, const MeshSpec& spec);
    GridLayout layout(const MeshSpec& spec) const;

    bool whole_planes;
    int solve_lines;
    int mode_row, mode_plane;  ///< The pitches of kz and of x.
  };

  struct Launch {
    Kernel* kernel = nullptr;
    int groups = 0;
  };

  GridSolver(Domain& domain, const MeshSpec& spec, Shape shape);
  void plan_planes(const MeshSpec& spec);
  void plan_lines(const MeshSpec& spec);
  void plan_solve(const MeshSpec& spec);
  void plan_small_grid(const MeshSpec& spec);

  Domain* domain_;
  GreenFunction green_;
  Shape shape_;
  Buffer<Float4> plane_modes_, z_modes_, solve_tables_, line_table_;
  Launch planes_forward_, planes_back_, solve_, solve_with_sums_;
  std::optional<Launch> lines_, small_grid_;
  Buffer<int> counters_;
};

/// The floats from one row along z to the next in a real grid.
inline int row_pitch(const MeshSpec& spec) { return (spec.grid[2] + 3) / 4 * 4; }

/// The options that describe the cell for reciprocal.inc.
KernelOptions cell_options(const MeshSpec& spec);

}  // namespace octomd
