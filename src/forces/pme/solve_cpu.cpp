// From the charges' spectrum to the conjugate of the potential's, in place, on a CPU. A work-group is a line along x.
#include "device/cpu/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "forces/pme/solve_cpu.cpp"
#include <hwy/foreach_target.h>

#include <algorithm>
#include <cmath>

#include "device/cpu/quads.h"
#include "forces/pme/lanes.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::mesh::HWY_NAMESPACE {
namespace {

#include "forces/pme/green_piece.inc"
#include "forces/pme/highest_waves.inc"

namespace quads = octomd::HWY_NAMESPACE;

struct TableEntries {
  const Float4* table;
  const int* indices;

  INLINE quads::Quad operator()(int lane) const { return quads::load_quad(table + indices[lane]); }
};

INLINE Wave green_function(const NativeGrid& grid, const GreenScales& scales, Lanes k2) {
  const Lanes inverse_k = Lanes(1).v / hn::Sqrt(k2.v);
  const Lanes unclamped = k2 * inverse_k * scales.pieces_per_wave_number;
  const Lanes last = static_cast<float>(green_pieces - 1);
  const Lanes position = hn::IfThenElse(unclamped.v < last.v, unclamped.v, last.v);
  const auto piece = hn::ConvertTo(int_tag, position.v);
  int indices[lanes];
  hn::StoreU(piece, int_tag, indices);
  const auto c = quads::gather_columns(tag, TableEntries{grid.green.data(), indices});
  const Wave green = green_of_piece(c.x, c.y, c.z, c.w, position - hn::ConvertTo(tag, piece),
                                    scales.pieces_per_wave_number, inverse_k, grid.spec.green.is_coulomb);
  const auto is_wave = k2.v > hn::Zero(tag);
  return {hn::IfThenElse(is_wave, green.x.v, Lanes(scales.zero_mode).v), hn::IfThenElseZero(is_wave, green.y.v)};
}

INLINE double sum_of(Lanes value) { return hn::GetLane(hn::SumOfLanes(tag, value.v)); }

/// The energy, and the sum of k (x) k times the energy's decay.
struct Totals {
  double energy = 0;
  double stress[3][3] = {};
};

template <bool with_sums>
INLINE void multiply_line(const NativeGrid& grid, const Reciprocal& cell, const GreenScales& scales, float weight,
                          int group, Wave* line, Totals& totals) {
  const int first_ky = group / grid.axes[2].count * lanes;
  const int kz = group % grid.axes[2].count;
  const Float4 z_mode = grid.axes[2].modes[kz];
  const bool has_highest_waves = !grid.spec.least_squares;
  const Sides sides = sides_of(has_highest_waves, z_mode.z, 2 * kz == grid.axes[2].count);
  const Lanes frequency = load(&grid.ky_frequencies[first_ky]);
  const Lanes mirrored = hn::Abs(frequency.v);
  const Lanes line_ky[2] = {frequency * cell.by, mirrored * cell.by};
  const Lanes line_kz[2] = {frequency * cell.bz + (has_highest_waves ? std::abs(z_mode.z) : z_mode.z) * cell.cz,
                            mirrored * cell.bz + z_mode.z * cell.cz};
  const Lanes scale =
      load(&grid.ky_factors[first_ky]) * (z_mode.w * scales.potential_scale * inverse_volume(cell) * sides.weight);
  const Lanes copies = load(&grid.ky_copies[first_ky]) * scales.energy_scale;
  Lanes energy = 0.0F;
  Lanes stress[3][3];
  UNROLL
  for (int i = 0; i < 9; ++i) stress[i / 3][i % 3] = 0.0F;
  for (int x = 0; x < grid.axes[0].count; ++x) {
    const Float4 mode = grid.axes[0].modes[x];
    const Lanes factor = scale * mode.w;
    const Wave v = line[x];
    Lanes gain = 0.0F;
    for (int side = sides.first; side <= sides.last; ++side) {
      const float fx = side > 0 && 2 * x == grid.axes[0].count ? -mode.z : mode.z;
      const Lanes k[3] = {fx * cell.ax, line_ky[side] + fx * cell.ay, line_kz[side] + fx * cell.az};
      const Wave green = green_function(grid, scales, k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
      gain += green.x * factor * weight;
      if constexpr (with_sums) {
        const Lanes power = (v.x * v.x + v.y * v.y) * factor * copies;
        energy += power * green.x;
        UNROLL
        for (int i = 0; i < 9; ++i) stress[i / 3][i % 3] += k[i / 3] * k[i % 3] * (power * green.y);
      }
    }
    line[x] = {v.x * gain, -v.y * gain};
  }
  if constexpr (with_sums) {
    totals.energy += sum_of(energy);
    for (int i = 0; i < 9; ++i) totals.stress[i / 3][i % 3] += sum_of(stress[i / 3][i % 3]);
  }
}

template <bool with_sums>
void solve(const NativeGrid& grid, const cpu::Work& work, int first_column, float* spectrum, float* scratch,
           const DeviceBox* box, GreenScales scales, PassShare share, const Controls* controls, double* ledger) {
  const double weight = pass_weight(share, controls);
  const Reciprocal cell = grid.reciprocal(*box);
  const Axis& axis = grid.axes[0];
  Wave* line = scratch_of(grid, work, scratch);
  Totals totals;
  for (int group = first_column + work.first_group; group < first_column + work.end_group; ++group) {
    Wave* modes = reinterpret_cast<Wave*>(spectrum) + group;
    for (std::ptrdiff_t x = 0; x < axis.count; ++x) cpu::prefetch_to_write(modes + x * grid.mode_plane);
    transform_line(axis, modes, grid.mode_plane, line, 1, line + axis.count);
    multiply_line<with_sums>(grid, cell, scales, static_cast<float>(weight), group, line, totals);
    transform_line(axis, line, 1, modes, grid.mode_plane, line + axis.count);
  }
  if constexpr (with_sums) {
    const cpu::Sums<double> sums(work, ledger);
    const auto add = [&](int entry, double value) {
      if (entry < 0) return;
      const std::size_t index = static_cast<std::size_t>(entry) * sum_replicas;
      sums.data()[index] += value;
      sums.touch(index);
    };
    add(share.energy_entry, weight * totals.energy);
    add(share.slope_entry, share.weight_slope * totals.energy);
    for (int i = 0; i < 9; ++i) {
      add(ledger_virial + i, weight * (totals.stress[i / 3][i % 3] - (i % 4 == 0 ? totals.energy : 0)) / 2);
    }
  }
}

}  // namespace
}  // namespace octomd::mesh::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octomd::mesh {

std::unique_ptr<Kernel> make_solve_kernel(const NativeGrid& grid, bool with_sums) {
  return with_sums ? bind_kernel("solve_with_sums", grid, OCTOMD_BEST_TARGET(solve<true>))
                   : bind_kernel("solve", grid, OCTOMD_BEST_TARGET(solve<false>));
}

}  // namespace octomd::mesh
#endif
