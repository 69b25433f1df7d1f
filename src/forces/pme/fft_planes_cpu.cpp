// Between a plane of a real grid and its transform along y and z, on a CPU. Along y the lanes are z, and two
// neighbouring vectors make a complex one. Their transforms are parted and transposed, and along z the lanes are ky.
#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/pme/fft_planes_cpu.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <utility>

#include "forces/pme/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::mesh::HWY_NAMESPACE {
namespace {

/// Swaps the off-diagonal blocks of edge `half` in all 2 x 2 matrices of such blocks, then does so for smaller ones.
template <int half, int... lane>
INLINE void swap_blocks(Lanes* rows, std::integer_sequence<int, lane...> all) {
  UNROLL
  for (int i = 0; i < lanes; ++i) {
    if ((i & half) != 0) continue;
    const auto a = rows[i].v.raw;
    const auto b = rows[i + half].v.raw;
    rows[i].v.raw = __builtin_shufflevector(a, b, ((lane & half) != 0 ? lanes + lane - half : lane)...);
    rows[i + half].v.raw = __builtin_shufflevector(a, b, ((lane & half) != 0 ? lanes + lane : lane + half)...);
  }
  if constexpr (half > 1) swap_blocks<half / 2>(rows, all);
}

/// Lane j of from[i * from_stride] becomes lane i of to[j * to_stride].
INLINE void transpose(const Lanes* from, std::ptrdiff_t from_stride, Lanes* to, std::ptrdiff_t to_stride) {
  Lanes rows[lanes];
  UNROLL
  for (int i = 0; i < lanes; ++i) rows[i] = from[i * from_stride];
  swap_blocks<lanes / 2>(rows, std::make_integer_sequence<int, lanes>());
  UNROLL
  for (int i = 0; i < lanes; ++i) to[i * to_stride] = rows[i];
}

/// A thread's memory for one plane.
struct Plane {
  INLINE Plane(const NativeGrid& grid, Wave* memory)
      : ny(grid.axes[1].count),
        nz(grid.axes[2].count),
        chunks(grid.chunks),
        pitch(grid.row),
        turned(memory),
        line(turned + chunks * pitch),
        scratch(line + ny) {}

  std::ptrdiff_t ny, nz, chunks, pitch;
  Wave* turned;  ///< [chunk of ky][z]
  Wave* line;    ///< [ky], for 2 * lanes values of z.
  Wave* scratch;
};

/// The transforms along y of the two vectors that made a complex one, at `lanes` values of ky.
using Parts = Wave[2][lanes];

INLINE void part_and_turn(const Plane& plane, std::ptrdiff_t z) {
  for (std::ptrdiff_t chunk = 0; chunk < plane.chunks; ++chunk) {
    Parts parts;
    for (int i = 0; i < lanes; ++i) {
      const std::ptrdiff_t ky = std::min(chunk * lanes + i, plane.ny / 2);
      const Wave a = plane.line[ky];
      const Wave b = plane.line[ky == 0 ? 0 : plane.ny - ky];
      parts[0][i] = {a.x + b.x, a.y - b.y};
      parts[1][i] = {a.y + b.y, b.x - a.x};
    }
    for (std::ptrdiff_t part = 0; part < 2 && z + part * lanes < plane.nz; ++part) {
      Wave* to = plane.turned + chunk * plane.pitch + z + part * lanes;
      transpose(&parts[part][0].x, 2, &to->x, 2);
      transpose(&parts[part][0].y, 2, &to->y, 2);
    }
  }
}

INLINE void turn_and_join(const Plane& plane, std::ptrdiff_t z) {
  for (std::ptrdiff_t chunk = 0; chunk < plane.chunks; ++chunk) {
    Parts parts;
    for (std::ptrdiff_t part = 0; part < 2; ++part) {
      const Wave* from = plane.turned + chunk * plane.pitch + z + part * lanes;
      transpose(&from->x, 2, &parts[part][0].x, 2);
      transpose(&from->y, 2, &parts[part][0].y, 2);
    }
    for (std::ptrdiff_t i = 0, ky = chunk * lanes; i < lanes && 2 * ky <= plane.ny; ++i, ++ky) {
      const Wave a = parts[0][i];
      const Wave b = parts[1][i];
      plane.line[ky == 0 ? 0 : plane.ny - ky] = {a.x + b.y, b.x - a.y};
      plane.line[ky] = {a.x - b.y, a.y + b.x};
    }
  }
}

/// It leaves the grid cleared for the next step. The result is twice the transform.
void planes_forward(const NativeGrid& grid, const cpu::Work& work, int first_plane, float* charges, float* scratch,
                    float* spectrum) {
  const Plane plane(grid, scratch_of(grid, work, scratch));
  for (std::ptrdiff_t x = first_plane + work.first_group; x < first_plane + work.end_group; ++x) {
    float* points = charges + x * grid.plane;
    Wave* modes = reinterpret_cast<Wave*>(spectrum) + x * grid.mode_plane;
    cpu::prefetch_all<cpu::prefetch_to_write>(points, grid.plane);
    cpu::prefetch_all<cpu::prefetch_to_write>(modes, grid.mode_plane);
    for (float* row = points; row < points + plane.ny * plane.pitch; row += plane.pitch) {
      for (int z = 0; z < grid.spec.order - 1; ++z) row[z] += row[plane.nz + z];
    }
    for (std::ptrdiff_t z = 0; z < plane.nz; z += std::ptrdiff_t{2} * lanes) {
      transform_line(grid.axes[1], reinterpret_cast<Wave*>(points + z), grid.row / (2 * lanes), plane.line, 1,
                     plane.scratch);
      part_and_turn(plane, z);
    }
    std::fill_n(points, grid.plane, 0.0F);
    for (int chunk = 0; chunk < plane.chunks; ++chunk) {
      transform_line(grid.axes[2], plane.turned + chunk * plane.pitch, 1, modes + chunk * plane.nz, 1, plane.scratch);
    }
  }
}

/// The spectrum holds the conjugate of the grid's transform.
void planes_back(const NativeGrid& grid, const cpu::Work& work, int first_plane, const float* spectrum, float* scratch,
                 float* potential) {
  const Plane plane(grid, scratch_of(grid, work, scratch));
  for (std::ptrdiff_t x = first_plane + work.first_group; x < first_plane + work.end_group; ++x) {
    const Wave* modes = reinterpret_cast<const Wave*>(spectrum) + x * grid.mode_plane;
    float* points = potential + x * grid.plane;
    cpu::prefetch_all<cpu::prefetch_to_read>(modes, grid.mode_plane);
    cpu::prefetch_all<cpu::prefetch_to_write>(points, grid.plane);
    for (int chunk = 0; chunk < plane.chunks; ++chunk) {
      Wave* turned = plane.turned + chunk * plane.pitch;
      transform_line(grid.axes[2], modes + chunk * plane.nz, 1, turned, 1, plane.scratch);
      for (std::ptrdiff_t z = plane.nz; z % (std::ptrdiff_t{2} * lanes) != 0; ++z) turned[z] = {0.0F, 0.0F};
    }
    for (std::ptrdiff_t z = 0; z < plane.nz; z += std::ptrdiff_t{2} * lanes) {
      turn_and_join(plane, z);
      transform_line(grid.axes[1], plane.line, 1, reinterpret_cast<Wave*>(points + z), grid.row / (2 * lanes),
                     plane.scratch);
    }
    for (float* row = points; row < points + plane.ny * plane.pitch; row += plane.pitch) {
      for (int z = 0; z < grid.spec.order - 1; ++z) row[plane.nz + z] = row[z];
    }
  }
}

}  // namespace
}  // namespace octomd::mesh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octomd::mesh {

std::unique_ptr<Kernel> make_forward_kernel(const NativeGrid& grid) {
  return bind_kernel("planes_forward", grid, OCTOMD_BEST_TARGET(planes_forward));
}

std::unique_ptr<Kernel> make_back_kernel(const NativeGrid& grid) {
  return bind_kernel("planes_back", grid, OCTOMD_BEST_TARGET(planes_back));
}

}  // namespace octomd::mesh
#endif
