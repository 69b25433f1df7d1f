#include "pairs/prune_cpu.h"

#include <algorithm>
#include <vector>

#include "device/cpu/native.h"
#include "device/cpu/simd.h"
#include "pairs/entries.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pairs/prune_cpu.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/quads.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

using ClusterTag = hn::CappedTag<float, cluster_size>;
using EntryTag = hn::RebindToUnsigned<ClusterTag>;
constexpr int cluster_lanes = hn::MaxLanes(ClusterTag());
constexpr int row_multiple = hn::MaxLanes(hn::ScalableTag<float>());

struct Kept {
  std::uint32_t* with_lj;
  std::uint32_t* others;
};

/// Appends the atoms of the listed clusters that are within the radius of an i-atom. Returns the lists' new ends.
Kept keep_near_atoms(const Float4* positions, const Float4* i_atoms, const Float4* shifts, const Int2* list, int count,
                     float radius, Kept kept) {
  const ClusterTag d;
  const EntryTag du;
  // Near the origin, |i - j|^2 = |j|^2 + (|i|^2 - 2 i.j) is accurate enough, and takes three operations a pair.
  const Float4 origin = i_atoms[0];
  Columns<ClusterTag> planes[cluster_size];
  for (int i = 1; i < cluster_size; ++i) {
    const Vec3f r = {i_atoms[i].x - origin.x, i_atoms[i].y - origin.y, i_atoms[i].z - origin.z};
    planes[i] = {hn::Set(d, -2 * r.x), hn::Set(d, -2 * r.y), hn::Set(d, -2 * r.z),
                 hn::Set(d, r.x * r.x + r.y * r.y + r.z * r.z)};
  }
  std::uint32_t places[cluster_lanes];
  for (int lane = 0; lane < cluster_lanes; ++lane) places[lane] = place_of_lane(d, lane);
  const auto place = hn::LoadU(du, places);
  const auto lj_bit = hn::Set(du, 1) << place;
  const auto other_bit = hn::ShiftLeft<cluster_size>(lj_bit);

  for (const Int2* pair = list; pair != list + count; ++pair) {
    const auto entry = static_cast<std::uint32_t>(pair->x);
    const Float4 shift = shifts[entry >> entry_slot_bits];
    for (int first = 0; first < cluster_size; first += cluster_lanes) {
      const Columns<ClusterTag> j = load_columns(d, positions + (entry & entry_slot_mask) + first);
      const auto x = j.x + hn::Set(d, shift.x - origin.x);
      const auto y = j.y + hn::Set(d, shift.y - origin.y);
      const auto z = j.z + hn::Set(d, shift.z - origin.z);
      auto nearest = hn::Zero(d);
#pragma GCC unroll 8
      for (int i = 1; i < cluster_size; ++i) {
        nearest = hn::Min(nearest, planes[i].w + planes[i].x * x + planes[i].y * y + planes[i].z * z);
      }
      const auto near = hn::RebindMask(du, nearest < hn::Set(d, radius * radius) - x * x - y * y - z * z);
      const auto flags = hn::IfThenElseZero(near, hn::Set(du, pair->y >> first));
      const auto entries = hn::Set(du, entry + first) + place;
      kept.with_lj += hn::CompressStore(entries, hn::TestBit(flags, lj_bit), du, kept.with_lj);
      kept.others += hn::CompressStore(entries, hn::TestBit(flags, other_bit), du, kept.others);
    }
  }
  return kept;
}

void prune_rows(const cpu::Work& work, const Float4* positions, int cluster_count, int part, int parts,
                const DeviceBox* box, float radius, ListSizes room, const Int2* outer, const int* outer_counts,
                std::uint32_t* rows, RowExtent* extents, ListSizes* needed, Status* status, int step_offset) {
  const auto shifts = shift_table(*box);
  const std::size_t most_kept = std::size_t{cluster_size} * (room.outer + 1);
  thread_local std::vector<std::uint32_t> scratch;
  scratch.resize(2 * most_kept);
  const Kept begin = {scratch.data(), scratch.data() + most_kept};

  int longest = 0;
  for (int group = work.first_group; group < work.end_group && group * parts + part < cluster_count; ++group) {
    const std::int64_t cluster = group * parts + part;
    const Kept end = keep_near_atoms(positions, positions + cluster * cluster_size, shifts.data(),
                                     outer + cluster * room.outer, outer_counts[cluster], radius, begin);
    RowExtent& extent = extents[cluster];
    extent.lj_end = extent.masked_end + static_cast<int>(end.with_lj - begin.with_lj);
    const int length = extent.lj_end + static_cast<int>(end.others - begin.others);
    longest = std::max(longest, length);
    extent.end = length <= room.row ? (length + row_multiple - 1) / row_multiple * row_multiple : 0;
    if (extent.end == 0) continue;

    std::uint32_t* row = rows + cluster * room.row;
    std::copy(begin.with_lj, end.with_lj, row + extent.masked_end);
    std::copy(begin.others, end.others, row + extent.lj_end);
    std::fill(row + length, row + extent.end, make_entry(static_cast<int>(cluster) * cluster_size, shift_away));
  }
  note_needed(needed->row, longest);
  if (longest > room.row) report_trouble(*status, trouble_list_full, step_offset);
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
std::unique_ptr<octomd::Kernel> octomd::make_cpu_prune_kernel() {
  return cpu::make_kernel("prune_rows", OCTOMD_BEST_TARGET(prune_rows));
}
#endif
