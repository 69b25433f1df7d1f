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

/// For each byte, the places of its set bits.
constexpr auto places_of_bits = [] {
  std::array<std::array<std::uint8_t, 8>, 256> places{};
  for (int bits = 0; bits < 256; ++bits) {
    for (int place = 0, count = 0; place < 8; ++place) {
      if ((bits >> place & 1) != 0) places[bits][count++] = place;
    }
  }
  return places;
}();

/// Appends `first` plus the place of each set bit. It writes a whole vector.
HWY_INLINE std::uint32_t* append(std::uint32_t* end, std::uint32_t first, unsigned bits) {
  const EntryTag d;
  const auto places = hn::LoadU(hn::Rebind<std::uint8_t, EntryTag>(), places_of_bits[bits].data());
  hn::StoreU(hn::Set(d, first) + hn::PromoteTo(d, places), d, end);
  return end + hwy::PopCount(bits);
}

/// Appends the atoms of the listed clusters that are within the radius of an i-atom. Returns the lists' new ends.
Kept keep_near_atoms(const Float4* positions, const Float4* i_atoms, const Float4* shifts, const Int2* list, int count,
                     float radius, Kept kept) {
  const ClusterTag d;
  // Near the origin, |i - j|^2 = |j|^2 + (|i|^2 - 2 i.j) is accurate enough, and takes three operations a pair.
  const Float4 origin = i_atoms[0];
  Columns<ClusterTag> planes[cluster_size];
  for (int i = 1; i < cluster_size; ++i) {
    const Vec3f r = {i_atoms[i].x - origin.x, i_atoms[i].y - origin.y, i_atoms[i].z - origin.z};
    planes[i] = {hn::Set(d, -2 * r.x), hn::Set(d, -2 * r.y), hn::Set(d, -2 * r.z),
                 hn::Set(d, r.x * r.x + r.y * r.y + r.z * r.z)};
  }

  for (const Int2* pair = list; pair != list + count; ++pair) {
    const auto entry = static_cast<std::uint32_t>(pair->x);
    const Quad offset = load_quad(shifts + (entry >> entry_slot_bits)) - load_quad(i_atoms);
    Float4 shift;
    store_quad(offset, &shift);
    for (int first = 0; first < cluster_size; first += cluster_lanes) {
      const Float4* atoms = positions + (entry & entry_slot_mask) + first;
      const Columns<ClusterTag> j = gather_columns(d, [atoms](int lane) HWY_ATTR { return load_quad(atoms + lane); });
      const auto x = j.x + hn::Set(d, shift.x);
      const auto y = j.y + hn::Set(d, shift.y);
      const auto z = j.z + hn::Set(d, shift.z);
      auto nearest = hn::Zero(d);
#pragma GCC unroll 8
      for (int i = 1; i < cluster_size; ++i) {
        nearest = hn::Min(nearest, planes[i].w + planes[i].x * x + planes[i].y * y + planes[i].z * z);
      }
      std::uint8_t near[8];
      hn::StoreMaskBits(d, nearest < hn::Set(d, radius * radius) - x * x - y * y - z * z, near);
      kept.with_lj = append(kept.with_lj, entry + first, near[0] & pair->y >> first);
      kept.others = append(kept.others, entry + first, near[0] & pair->y >> (first + cluster_size));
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
