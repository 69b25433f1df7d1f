// Spreads the atoms' charges onto the grid, on a CPU. Each thread adds to its own copy.
#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/pme/spread_cpu.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include "forces/pme/stencils.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::mesh::HWY_NAMESPACE {
namespace {

/// Tells the device which lines of the thread's copy it has to collect.
template <typename Block>
INLINE void touch_stencil(const NativeGrid& grid, const Block& block, int atom, const cpu::Sums<float> sums) {
  const int order = block.order();
  std::size_t planes[Block::room] = {}, rows[Block::room] = {};
  UNROLL
  for (int i = 0; i < order; ++i) {
    planes[i] = grid.plane_starts[block.cells[0][atom] + i];
    rows[i] = grid.row_starts[block.cells[1][atom] + i];
  }
  constexpr std::size_t line = cpu::Sums<float>::block_size;
  static_assert(max_window_order <= line);
  const std::size_t z = block.cells[2][atom];
  const auto touch_face = [&](std::size_t along) {
    UNROLL
    for (int i = 0; i < order; ++i) {
      UNROLL
      for (int j = 0; j < order; ++j) sums.touch_block(along + planes[i] / line + rows[j] / line);
    }
  };
  const std::size_t last = z + 4 * block.quads() - 1;
  touch_face(z / line);
  if (last / line != z / line) touch_face(last / line);
}

template <typename Block>
INLINE void spread_atom(const NativeGrid& grid, const Block& block, int atom, float* points) {
  const int order = block.order();
  const int* planes = grid.plane_starts.data() + block.cells[0][atom];
  std::ptrdiff_t rows[Block::room] = {};
  UNROLL
  for (int j = 0; j < order; ++j) rows[j] = grid.row_starts[block.cells[1][atom] + j];
  for (int quad = 0; quad < block.quads(); ++quad) {
    const Quad along = hn::Load(quad_tag, &block.along[0][quad][atom].x) * hn::Set(quad_tag, block.strengths[atom]);
    Quad face[Block::room];
    UNROLL
    for (int j = 0; j < order; ++j) face[j] = along * hn::Set(quad_tag, block.across[0][1][j][atom]);
    float* start = points + (block.cells[2][atom] + 4 * quad);
    for (int i = 0; i < order; ++i) {
      const Quad weight = hn::Set(quad_tag, block.across[0][0][i][atom]);
      float* plane = start + planes[i];
      UNROLL
      for (int j = 0; j < order; ++j) {
        hn::StoreU(hn::MulAdd(face[j], weight, hn::LoadU(quad_tag, plane + rows[j])), quad_tag, plane + rows[j]);
      }
    }
  }
}

template <int order>
void spread(const NativeGrid& grid, const cpu::Work& work, const Float4* positions, const int* atom_of_slot,
            const float* strengths, int slot_count, const DeviceBox* box, float* points) {
  const cpu::Sums<float> sums(work, points);
  const Atoms atoms{positions, atom_of_slot, strengths, slot_count, grid.reciprocal(*box)};
  Stencils<order, false> block(grid);
  for (int group = work.first_group; group < work.end_group; ++group) {
    block.fill(grid, atoms, group * block_slots);
    // The super-clusters take turns: a load that overlaps part of a recent store has to wait for it.
    for (int first = 0; first < super_cluster_size; ++first) {
      for (int atom = first; atom < block.count; atom += super_cluster_size) {
        if (block.strengths[atom] != 0) spread_atom(grid, block, atom, sums.data());
      }
    }
    for (int atom = 0; sums.data() != points && atom < block.count; ++atom) {
      if (block.strengths[atom] != 0) touch_stencil(grid, block, atom, sums);
    }
  }
}

}  // namespace
}  // namespace octomd::mesh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octomd::mesh {

std::unique_ptr<Kernel> make_spread_kernel(const NativeGrid& grid) {
  const int order = grid.spec.order;
  return bind_kernel("spread", grid,
                     order == 4   ? OCTOMD_BEST_TARGET(spread<4>)
                     : order == 5 ? OCTOMD_BEST_TARGET(spread<5>)
                                  : OCTOMD_BEST_TARGET(spread<0>));
}

}  // namespace octomd::mesh
#endif
