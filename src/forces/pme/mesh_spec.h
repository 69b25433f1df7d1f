#pragma once

#include <array>
#include <vector>

#include "forces/pme/green_function.h"
#include "forces/pme/window.h"

namespace octomd {

inline constexpr int max_grid_points_along_axis = 1200;

/// One particle-mesh sum, whatever device runs it.
struct MeshSpec {
  std::array<int, 3> grid{};
  int order = 4;
  double taper = 0;  ///< As in Window.
  GreenFunction green;
  /// False makes the splines interpolate each wave, as GROMACS does. True gives the least mean square error, which
  /// matters on a coarse grid.
  bool least_squares = false;
  bool own_strengths = false;  ///< Each pass has strengths, in place of the charges in Domain::positions.
  bool perturbed = false;      ///< The passes' weights may be other than 1.
  bool periodic_z = true;
  /// The mesh is periodic in a cell whose third vector is this many times the box's.
  double z_stretch = 1;

  /// For each index j along an axis: exp(-2 pi i j/n) in x and y, 2 pi times its signed frequency in z, and in w the
  /// factor that undoes the smoothing by spreading and gathering.
  std::vector<Float4> modes(int axis) const;
  /// Spectra stop at ky = ny/2, so a mode also stands for its mirror image, unless that has the same ky.
  int copies_of_ky(int ky) const { return ky == 0 || 2 * ky == grid[1] ? 1 : 2; }
  Window window() const { return {order, taper}; }
};

}  // namespace octomd
