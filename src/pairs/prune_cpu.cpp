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

using FloatTag = hn::ScalableTag<float>;
constexpr int lanes = hn::MaxLanes(FloatTag());
/// A lane is a j-atom, so a vector holds half of a cluster, or one, or two.
constexpr int cluster_lanes = std::min<int>(lanes, cluster_size);
constexpr int clusters_at_once = lanes / cluster_lanes;
using EntryTag = hn::CappedTag<std::uint32_t, cluster_lanes>;

constexpr int whole_rounds(int entries) { return (entries + lanes - 1) / lanes * lanes; }

struct Kept {
  std::uint32_t* with_lj;
  std::uint32_t* others;
  std::uint32_t* tail;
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

struct Reach {
  float near, tail;
  bool tail_needs_lj;     ///< Otherwise it is of far entries.
  bool tail_is_for_half;  ///< It reaches only from the first half of the i-atoms, which holds all that have LJ.
};

/// A bit for each lane.
struct Verdict {
  std::uint8_t near[8], in_tail[8];
};

/// Appends the atoms of the listed clusters that are within reach. Returns the lists' new ends.
Kept keep_near_atoms(const Float4* positions, const Float4* i_atoms, const Float4* shifts, const Int2* list, int count,
                     Reach reach, Verdict* verdicts, Kept kept) {
  const FloatTag d;
  // Near the origin, |i - j|^2 = |j|^2 + (|i|^2 - 2 i.j) is accurate enough, and takes three operations a pair.
  const Float4 origin = i_atoms[0];
  Columns<FloatTag> planes[cluster_size];
  for (int i = 1; i < cluster_size; ++i) {
    const Vec3f r = {i_atoms[i].x - origin.x, i_atoms[i].y - origin.y, i_atoms[i].z - origin.z};
    planes[i] = {hn::Set(d, -2 * r.x), hn::Set(d, -2 * r.y), hn::Set(d, -2 * r.z),
                 hn::Set(d, r.x * r.x + r.y * r.y + r.z * r.z)};
  }

  const auto origins = hn::LoadDup128(d, &i_atoms->x);
  for (int k = 0; k < count; k += clusters_at_once) {
    std::uint32_t entries[clusters_at_once];
    for (int c = 0; c < clusters_at_once; ++c)
      entries[c] = static_cast<std::uint32_t>(list[std::min(k + c, count - 1)].x);
    const auto shift_of = [&](int lane) HWY_ATTR {
      return load_quad(shifts + (entries[lane / cluster_lanes] >> entry_slot_bits));
    };
    const auto offsets = join_quads(d, shift_of, 0) - origins;
    for (int first = 0; first < cluster_size; first += cluster_lanes) {
      const auto atom_of = [&](int lane) HWY_ATTR {
        return load_quad(positions + (entries[lane / cluster_lanes] & entry_slot_mask) + first + lane % cluster_lanes);
      };
      const auto [x, y, z, unused] =
          transpose(d, {join_quads(d, atom_of, 0) + offsets, join_quads(d, atom_of, 1) + offsets,
                        join_quads(d, atom_of, 2) + offsets, join_quads(d, atom_of, 3) + offsets});
      auto nearest = hn::Zero(d), nearest_of_half = nearest;
#pragma GCC unroll 8
      for (int i = 1; i < cluster_size; ++i) {
        if (i == cluster_size / 2) nearest_of_half = nearest;
        nearest = hn::Min(nearest, planes[i].w + planes[i].x * x + planes[i].y * y + planes[i].z * z);
      }
      const auto square = x * x + y * y + z * z;
      const auto is_near = nearest + square < hn::Set(d, reach.near * reach.near);
      const auto is_reached =
          (reach.tail_is_for_half ? nearest_of_half : nearest) + square < hn::Set(d, reach.tail * reach.tail);
      Verdict& verdict = verdicts[(k * cluster_size + first) / lanes];
      hn::StoreMaskBits(d, is_near, verdict.near);
      hn::StoreMaskBits(d, hn::AndNot(is_near, is_reached), verdict.in_tail);
    }
  }

  // In one loop, these would fill the core's queues while they wait for the distances.
  for (int k = 0; k < count; ++k) {
    const auto [entry, keepable] = list[k];
    const int for_tail = reach.tail_needs_lj ? keepable : keepable | keepable >> cluster_size;
    for (int first = 0; first < cluster_size; first += cluster_lanes) {
      const Verdict& verdict = verdicts[(k * cluster_size + first) / lanes];
      const unsigned near = verdict.near[k % clusters_at_once], in_tail = verdict.in_tail[k % clusters_at_once];
      kept.with_lj = append(kept.with_lj, entry + first, near & keepable >> first);
      kept.others = append(kept.others, entry + first, near & keepable >> (first + cluster_size));
      if (reach.tail > reach.near) kept.tail = append(kept.tail, entry + first, in_tail & for_tail >> first);
    }
  }
  return kept;
}

void prune_rows(const cpu::Work& work, const Float4* positions, int first_cluster, int end_cluster, int parts,
                const DeviceBox* box, RowRadii radii, ListSizes room, const Int2* outer, const int* outer_counts,
                std::uint32_t* rows, RowExtent* extents, Int2* /*trimmed*/, int* /*trimmed_counts*/, ListSizes* needed,
                Status* status, int step_offset) {
  const auto shifts = shift_table(*box);
  const std::size_t most_kept = std::size_t{cluster_size} * (room.outer + 1);
  thread_local std::vector<std::uint32_t> scratch;
  scratch.resize(3 * most_kept);
  thread_local std::vector<Verdict> verdicts;
  verdicts.resize(most_kept / lanes + 1);
  const Kept begin = {scratch.data(), scratch.data() + most_kept, scratch.data() + 2 * most_kept};

  int longest = 0;
  for (int group = work.first_group; group < work.end_group && first_cluster + group * parts < end_cluster; ++group) {
    const std::int64_t cluster = first_cluster + group * parts;
    if (const std::int64_t next = cluster + parts; next < end_cluster)
      cpu::prefetch_all<cpu::prefetch_to_read>(outer + next * room.outer, outer_counts[next]);
    RowExtent& extent = extents[cluster];
    const Reach reach = radii.far > 0 ? Reach{std::min(radii.far, radii.lj), radii.lj, false, false}
                                      : Reach{radii.coulomb, extent.lj_atoms > 0 ? radii.lj : 0, true,
                                              extent.lj_atoms <= cluster_size / 2};
    const Kept end =
        keep_near_atoms(positions, positions + cluster * cluster_size, shifts.data(), outer + cluster * room.outer,
                        outer_counts[cluster], reach, verdicts.data(), begin);
    const auto count = [&](std::uint32_t* Kept::*part) { return static_cast<int>(end.*part - begin.*part); };
    const int tail = count(&Kept::tail);
    const int near = extent.masked_end + count(&Kept::with_lj) + count(&Kept::others);
    const int length = near + tail;
    longest = std::max(longest, length);
    extent.end = length <= room.row ? whole_rounds(length) : 0;
    if (extent.end == 0) continue;

    // The first of the tail fill up the near rounds.
    extent.near_end = whole_rounds(near);
    const int early = std::min(tail, extent.near_end - near);
    extent.lj_end = extent.masked_end + count(&Kept::with_lj) + early;
    std::uint32_t* row = rows + cluster * room.row;
    std::uint32_t* next = std::copy(begin.with_lj, end.with_lj, row + extent.masked_end);
    next = std::copy_n(begin.tail, early, next);
    next = std::copy(begin.others, end.others, next);
    next = std::copy_n(begin.tail + early, tail - early, next);
    std::fill(next, row + extent.end, make_entry(static_cast<int>(cluster) * cluster_size, shift_away));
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
