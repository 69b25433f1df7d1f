#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "device/cpu/native.h"
#include "domain/domain.h"
#include "forces/pme/mesh_spec.h"
#include "forces/pme/pass.h"
#include "forces/pme/radices.h"

// The mesh as the CPU lays it out, and the tasks that work on it.
namespace octomd::mesh {

#include "forces/pme/reciprocal.inc"

/// A vector has at most so many lanes, whatever the instruction set.
inline constexpr int max_lanes = 8;
/// A work-group of the spreading and the gathering takes so many slots.
inline constexpr int block_slots = 4 * super_cluster_size;

struct Axis {
  int count = 0;
  Radices radices;
  std::vector<Float4> modes;  ///< As MeshSpec::modes.
};

/// Real grids are [x][y][z], and each row goes on past nz so that no spline has to wrap along z. The spectrum is
/// [x][chunk of ky][kz] for ky up to ny/2, and its element is a vector of real parts and one of imaginary parts.
struct NativeGrid {
  explicit NativeGrid(const MeshSpec& mesh_spec);

  Reciprocal reciprocal(const DeviceBox& box) const {
    return reciprocal_of(box, spec.periodic_z, static_cast<float>(spec.z_stretch));
  }

  MeshSpec spec;
  WindowPolynomials window;
  std::array<Axis, 3> axes;
  int lanes = 0;
  int row = 0, plane = 0;  ///< Pitches of a real grid, in floats.
  /// Where planes and rows start, for indices that may be up to the order past the end.
  std::vector<int> plane_starts, row_starts;
  int chunks = 0;
  int mode_plane = 0;  ///< The spectrum's pitch along x, in elements.
  /// For each ky: 2 pi times the frequency, the deconvolution, and how often the mode counts.
  std::vector<float> ky_frequencies, ky_factors, ky_copies;
  std::vector<Float4> green;
  int scratch_floats = 0;  ///< What a thread needs for a plane or a line.
};

/// The vector lanes that the tasks use on this processor.
int lane_count();

template <typename... Parameters>
std::unique_ptr<Kernel> bind_kernel(const char* name, const NativeGrid& grid,
                                    void (*task)(const NativeGrid&, const cpu::Work&, Parameters...)) {
  return cpu::make_kernel(name,
                          [&grid, task](const cpu::Work& work, Parameters... values) { task(grid, work, values...); });
}

// The grid must outlive these kernels. Their parameters are in the files that define them.
std::unique_ptr<Kernel> make_spread_kernel(const NativeGrid& grid);
std::unique_ptr<Kernel> make_forward_kernel(const NativeGrid& grid);
std::unique_ptr<Kernel> make_solve_kernel(const NativeGrid& grid, bool with_sums);
std::unique_ptr<Kernel> make_back_kernel(const NativeGrid& grid);
std::unique_ptr<Kernel> make_gather_kernel(const NativeGrid& grid);

}  // namespace octomd::mesh
