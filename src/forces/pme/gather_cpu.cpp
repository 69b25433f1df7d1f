// Adds the force that the potential on the grid exerts on each atom, on a CPU.
#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/pme/gather_cpu.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>

#include "forces/pme/stencils.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::mesh::HWY_NAMESPACE {
namespace {

/// For each of the grid's axes, four numbers whose sum is an atom's gradient along it.
using Gradients = Float4[3][block_slots];

template <typename Block>
INLINE void gather_atom(const NativeGrid& grid, const Block& block, int atom, const float* points,
                        Gradients& gradients) {
  const int order = block.order();
  const int* planes = grid.plane_starts.data() + block.cells[0][atom];
  std::ptrdiff_t rows[Block::room] = {};
  Quad weights[Block::room];
  Quad slopes[Block::room];
  UNROLL
  for (int j = 0; j < order; ++j) {
    rows[j] = grid.row_starts[block.cells[1][atom] + j];
    weights[j] = hn::Set(quad_tag, block.across[0][1][j][atom]);
    slopes[j] = hn::Set(quad_tag, block.across[1][1][j][atom]);
  }
  const Quad zero = hn::Zero(quad_tag);
  Quad gradient[3] = {zero, zero, zero};
  for (int quad = 0; quad < block.quads(); ++quad) {
    const float* start = points + (block.cells[2][atom] + 4 * quad);
    Quad sums[3] = {zero, zero, zero};
    for (int i = 0; i < order; ++i) {
      const float* plane = start + planes[i];
      Quad potential = zero;
      Quad slope = zero;
      UNROLL
      for (int j = 0; j < order; ++j) {
        const Quad values = hn::LoadU(quad_tag, plane + rows[j]);
        potential = hn::MulAdd(values, weights[j], potential);
        slope = hn::MulAdd(values, slopes[j], slope);
      }
      const Quad weight = hn::Set(quad_tag, block.across[0][0][i][atom]);
      sums[0] = hn::MulAdd(potential, hn::Set(quad_tag, block.across[1][0][i][atom]), sums[0]);
      sums[1] = hn::MulAdd(slope, weight, sums[1]);
      sums[2] = hn::MulAdd(potential, weight, sums[2]);
    }
    UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      gradient[axis] = hn::MulAdd(sums[axis], hn::Load(quad_tag, &block.along[axis / 2][quad][atom].x), gradient[axis]);
    }
  }
  UNROLL
  for (int axis = 0; axis < 3; ++axis) hn::Store(gradient[axis], quad_tag, &gradients[axis][atom].x);
}

INLINE Lanes sums_of_quads(const Float4* quads) {
  Lanes a, b, c, d;
  hn::LoadInterleaved4(tag, &quads->x, a.v, b.v, c.v, d.v);
  return (a + b) + (c + d);
}

template <int order>
void gather(const NativeGrid& grid, const cpu::Work& work, const Float4* positions, const int* atom_of_slot,
            const float* strengths, int slot_count, const DeviceBox* box, const float* points, Float4* forces) {
  const cpu::Sums<Float4> sums(work, forces);
  const Atoms atoms{positions, atom_of_slot, strengths, slot_count, grid.reciprocal(*box)};
  const Reciprocal& c = atoms.cell;
  Stencils<order, true> block(grid);
  Gradients gradients = {};
  for (int group = work.first_group; group < work.end_group; ++group) {
    const int first_slot = group * block_slots;
    block.fill(grid, atoms, first_slot);
    for (int atom = 0; atom < block.count; ++atom) {
      if (block.strengths[atom] != 0) gather_atom(grid, block, atom, points, gradients);
    }
    for (int i = 0; i < block.count; i += lanes) {
      const Lanes factor = -load(block.strengths + i);
      Lanes g[3];
      UNROLL
      for (int axis = 0; axis < 3; ++axis)
        g[axis] = sums_of_quads(gradients[axis] + i) * factor * static_cast<float>(grid.spec.grid[axis]);
      Float4 added[lanes];
      hn::StoreInterleaved4((g[0] * c.ax).v, (g[0] * c.ay + g[1] * c.by).v, (g[0] * c.az + g[1] * c.bz + g[2] * c.cz).v,
                            hn::Zero(tag), tag, &added->x);
      float* to = &sums.data()[first_slot + i].x;
      UNROLL
      for (int k = 0; k < 4 * lanes; k += lanes) store(load(to + k) + load(&added->x + k), to + k);
    }
    sums.touch(first_slot, block.count);
  }
}

}  // namespace
}  // namespace octomd::mesh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octomd::mesh {

std::unique_ptr<Kernel> make_gather_kernel(const NativeGrid& grid) {
  const int order = grid.spec.order;
  return bind_kernel("gather", grid,
                     order == 4   ? OCTOMD_BEST_TARGET(gather<4>)
                     : order == 5 ? OCTOMD_BEST_TARGET(gather<5>)
                                  : OCTOMD_BEST_TARGET(gather<0>));
}

}  // namespace octomd::mesh
#endif
