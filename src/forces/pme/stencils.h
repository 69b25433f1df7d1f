// The splines of a block of slots, for spreading and gathering on a CPU. It is included once for each instruction set.
#if defined(OCTOMD_MESH_STENCILS) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTOMD_MESH_STENCILS
#undef OCTOMD_MESH_STENCILS
#else
#define OCTOMD_MESH_STENCILS
#endif

#include <algorithm>

#include "forces/pme/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::mesh::HWY_NAMESPACE {

#include "forces/pme/window.inc"

/// Four neighbours along z.
constexpr hn::FixedTag<float, 4> quad_tag;
using Quad = hn::Vec<decltype(quad_tag)>;

struct Atoms {
  const Float4* positions;
  const int* atom_of_slot;
  const float* strengths;
  int slot_count;
  Reciprocal cell;
};

/// A `fixed_order` of 0 stands for the grid's, whatever it is.
template <int fixed_order, bool with_slopes>
struct Stencils {
  static constexpr int room = fixed_order > 0 ? fixed_order : max_window_order;
  static constexpr int quad_room = (room + 3) / 4;

  INLINE explicit Stencils(const NativeGrid& grid) : grid_order(grid.spec.order) {}

  INLINE int order() const { return fixed_order > 0 ? fixed_order : grid_order; }
  INLINE int quads() const { return (order() + 3) / 4; }

  INLINE void fill(const NativeGrid& grid, const Atoms& atoms, int first_slot) {
    count = std::min(block_slots, atoms.slot_count - first_slot);
    const Reciprocal& c = atoms.cell;
    for (int i = 0; i < count; i += lanes) {
      Lanes x, y, z, charge;
      hn::LoadInterleaved4(tag, &atoms.positions[first_slot + i].x, x.v, y.v, z.v, charge.v);
      store(charge, strengths + i);
      fill_axis(grid.window, 0, grid.spec.grid[0], x * c.ax + y * c.ay + z * c.az, i);
      fill_axis(grid.window, 1, grid.spec.grid[1], y * c.by + z * c.bz, i);
      fill_axis(grid.window, 2, grid.spec.grid[2], z * c.cz, i);
    }
    for (int i = 0; grid.spec.own_strengths && i < count; ++i) {
      const int atom = atoms.atom_of_slot[first_slot + i];
      strengths[i] = atom < 0 ? 0 : atoms.strengths[atom];
    }
  }

  int grid_order;
  int count = 0;
  float strengths[block_slots];
  int cells[3][block_slots];  ///< The first grid point along each axis.
  /// The weights and then the slopes, along x and y. The padding spreads them over the sets of the cache.
  float across[with_slopes ? 2 : 1][2][room][block_slots + 2 * max_lanes];
  /// The same along z, with zeros to the end of the last quad.
  Float4 along[with_slopes ? 2 : 1][quad_room][block_slots];

 private:
  INLINE void fill_axis(const WindowPolynomials& window, int axis, int points, Lanes share_of_box, int first) {
    const Lanes coordinate = (share_of_box - hn::Floor(share_of_box.v)) * static_cast<float>(points);
    // The clamp takes care of a share that rounds to 1, and of one that is not a number.
    const auto cell =
        hn::Min(hn::Max(hn::ConvertTo(int_tag, coordinate.v), hn::Zero(int_tag)), hn::Set(int_tag, points - 1));
    hn::StoreU(cell, int_tag, cells[axis] + first);
    // Empty braces would not do: NEON's vectors have a constructor, which leaves them undefined.
    Lanes values[2][max_window_order];
    UNROLL
    for (int i = 0; i < max_window_order; ++i) values[0][i] = values[1][i] = 0.0F;
    window_weights(&window, order(), coordinate - hn::ConvertTo(tag, cell), values[0], values[1]);
    UNROLL
    for (int kind = 0; kind < (with_slopes ? 2 : 1); ++kind) {
      const Lanes* v = values[kind];
      if (axis < 2) {
        UNROLL
        for (int i = 0; i < room; ++i) store(v[i], across[kind][axis][i] + first);
        continue;
      }
      UNROLL
      for (int quad = 0; quad < quad_room; ++quad, v += 4) {
        hn::StoreInterleaved4(v[0].v, v[1].v, v[2].v, v[3].v, tag, &along[kind][quad][first].x);
      }
    }
  }
};

}  // namespace octomd::mesh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
