#include "pairs/search_cpu.h"

#include <algorithm>
#include <span>
#include <vector>

#include "device/cpu/native.h"
#include "device/cpu/simd.h"
#include "pairs/probe.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "pairs/search_cpu.cpp"
#include <hwy/foreach_target.h>

#include "device/cpu/quads.h"

HWY_BEFORE_NAMESPACE();
namespace octomd::HWY_NAMESPACE {
namespace {

namespace scalar = cpu::dialect::search;

using ClusterTag = hn::CappedTag<float, cluster_size>;
constexpr int cluster_lanes = hn::MaxLanes(ClusterTag());
constexpr int cluster_vectors = cluster_size / cluster_lanes;

/// An i-cluster's outer list while it is being made. A lane is an i-atom.
class Search {
 public:
  HWY_INLINE Search(int home_clusters, int i_cluster, const Float4* bounds, float radius, std::span<Int2> list)
      : home_clusters_(home_clusters), i_cluster_(i_cluster), bounds_(bounds), radius2_(radius * radius), list_(list) {}

  int count() const { return count_; }

  HWY_INLINE void set_shift(const Float4* positions, int shift, const Float4& offset) {
    shift_ = shift;
    for (int k = 0; k < cluster_vectors; ++k) {
      const Float4* first = positions + (i_cluster_ * cluster_size + k * cluster_lanes);
      i_atoms_[k] =
          gather_columns(ClusterTag(), [&](int lane) HWY_ATTR { return load_quad(first + lane) - load_quad(&offset); });
    }
  }

  /// Appends those of a run that are near. Each pair goes to the cluster that is behind along x, so that a thread
  /// reaches only the atoms to one side of its own. The halo's clusters, which follow the home's, have no rows.
  HWY_INLINE void test_clusters(int begin, int end) {
    const int along_x = shift_ % 5 - 2;
    if (begin < home_clusters_ && along_x < 0) return;
    if (along_x == 0) begin = std::max(begin, shift_ >= shift_none ? i_cluster_ : i_cluster_ + 1);
    for (int j_cluster = begin; j_cluster < end; ++j_cluster) test_cluster(j_cluster);
  }

 private:
  /// The entry is written in any case and counted if it is near, since no branch could be predicted.
  HWY_INLINE void test_cluster(int j_cluster) {
    const ClusterTag d;
    const Float4& low = bounds_[std::ptrdiff_t{2} * j_cluster];
    const Float4& high = bounds_[std::ptrdiff_t{2} * j_cluster + 1];
    const auto gap = [d](hn::Vec<ClusterTag> at, float from, float to)
                         HWY_ATTR { return hn::Max(hn::Max(hn::Set(d, from) - at, at - hn::Set(d, to)), hn::Zero(d)); };
    auto near = hn::FirstN(d, 0);
    for (const Columns<ClusterTag>& i : i_atoms_) {
      const auto x = gap(i.x, low.x, high.x);
      const auto y = gap(i.y, low.y, high.y);
      const auto z = gap(i.z, low.z, high.z);
      near = hn::Or(near, x * x + y * y + z * z < hn::Set(d, radius2_));
    }
    if (count_ < std::ssize(list_)) {
      list_[count_] = {static_cast<int>(make_entry(j_cluster * cluster_size, shift_)),
                       scalar::keepable_atoms(low.w, high.w)};
    }
    count_ += static_cast<int>(!hn::AllFalse(d, near)) & static_cast<int>(low.w > 0);
  }

  int home_clusters_, i_cluster_, shift_ = 0, count_ = 0;
  const Float4* bounds_;
  float radius2_;
  std::span<Int2> list_;
  Columns<ClusterTag> i_atoms_[cluster_vectors] = {};
};

scalar::float3 xyz(const Float4& a) { return {a.x, a.y, a.z}; }

void find_cluster_pairs(const cpu::Work& work, const int* rank_of_column, int rank, int strip_size,
                        const Float4* positions, const Float4* bounds, const DeviceBox* boxes, GridShape grid,
                        const int* column_starts, const int* bin_starts, float cutoff, float radius, ListSizes room,
                        Int2* outer, int* outer_counts, ListSizes* needed, Status* status, int step_offset) {
  const DeviceBox box = *boxes;
  if (!scalar::box_is_large_enough(box, cutoff, radius)) report_trouble(*status, trouble_box_too_small, step_offset);
  const auto shifts = shift_table(box);
  int longest = 0;
  for (int cluster = work.first_group; cluster < work.end_group; ++cluster) {
    const Float4* corners = bounds + std::ptrdiff_t{2} * cluster;
    Search search(work.group_count, cluster, bounds, radius,
                  std::span(outer + std::int64_t{cluster} * room.outer, room.outer));
    // After a blow-up every cluster may be near every other.
    const bool searches = !has_trouble(*status) && corners[0].w > 0;
    for (int shift = 0; searches && shift < shift_count; ++shift) {
      const scalar::Probe probe = scalar::make_probe(box, xyz(corners[0]), xyz(corners[1]), xyz(shifts[shift]), radius);
      if (!scalar::reaches_the_box(box, probe, shift)) continue;
      search.set_shift(positions, shift, shifts[shift]);
      const scalar::ColumnRange columns = scalar::columns_in_reach(box, grid, probe);
      for (int x = columns.first_x; x < columns.end_x; ++x) {
        for (int y = columns.first_y; y < columns.end_y; ++y) {
          if (!scalar::takes_pairs(rank, rank_of_column[x * grid.columns_y + y], strip_size, shift)) continue;
          const scalar::int2 run = scalar::clusters_in_reach(box, grid, column_starts, bin_starts, probe, x, y);
          search.test_clusters(run.x, run.y);
        }
      }
    }
    outer_counts[cluster] = std::min(search.count(), room.outer);
    longest = std::max(longest, search.count());
    if (search.count() > room.outer) report_trouble(*status, trouble_list_full, step_offset);
  }
  note_needed(needed->outer, longest);
}

}  // namespace
}  // namespace octomd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octomd {
namespace {

/// Moves the atoms that have an exclusion from an outer entry to the row. Bit 8 j + i of `mask` is set if atom i
/// excludes atom j. Returns the new number of masked entries, which may be more than there is room for.
int move_excluded(Int2& pair, std::uint64_t mask, std::uint32_t* row, std::span<std::uint8_t> row_masks, int masked) {
  for (int j = 0; mask != 0; ++j, mask >>= cluster_size) {
    const auto excluded_by = static_cast<std::uint8_t>(mask);
    const int atom_bits = (1 | 1 << cluster_size) << j;
    if (excluded_by == 0 || (pair.y & atom_bits) == 0) continue;
    pair.y &= ~atom_bits;
    if (masked < std::ssize(row_masks)) {
      row[masked] = static_cast<std::uint32_t>(pair.x) + j;
      row_masks[masked] = excluded_by;
    }
    ++masked;
  }
  return masked;
}

void mask_exclusions(const cpu::Work& work, const Float4* bounds, const int* atom_of_slot, const int* slot_of_atom,
                     const int* exclusion_starts, const int* exclusions, ListSizes room, Int2* outer,
                     const int* outer_counts, std::uint32_t* rows, std::uint8_t* masks, RowExtent* extents,
                     ListSizes* needed, Status* status, int step_offset) {
  constexpr std::uint64_t diagonal = 0x8040201008040201;
  // For each j-cluster, its mask with the i-cluster at hand. It is zero in between.
  thread_local std::vector<std::uint64_t> mask_of;

  int longest = 0;
  for (std::int64_t cluster = work.first_group; cluster < work.end_group; ++cluster) {
    const auto for_each_exclusion = [&](const auto& visit) {
      for (int i = 0; i < cluster_size; ++i) {
        const int atom = atom_of_slot[cluster * cluster_size + i];
        if (atom < 0) continue;
        const int* excluded = exclusions + exclusion_starts[atom];
        for (const int offset : std::span(excluded + 1, *excluded)) {
          const int slot = slot_of_atom[atom + offset];
          if (slot < 0) continue;
          if (slot / cluster_size >= std::ssize(mask_of)) mask_of.resize(slot / cluster_size + 1);
          visit(mask_of[slot / cluster_size], std::uint64_t{1} << (slot % cluster_size * cluster_size + i));
        }
      }
    };
    for_each_exclusion([](std::uint64_t& mask, std::uint64_t bit) { mask |= bit; });
    const std::uint32_t itself = make_entry(static_cast<int>(cluster) * cluster_size, shift_none);
    const std::span row_masks(masks + cluster * room.masked, room.masked);
    int masked = 0;
    for (Int2& pair : std::span(outer + cluster * room.outer, outer_counts[cluster])) {
      const auto entry = static_cast<std::uint32_t>(pair.x);
      const std::size_t j_cluster = (entry & entry_slot_mask) / cluster_size;
      const std::uint64_t mask =
          (j_cluster < mask_of.size() ? mask_of[j_cluster] : 0) | (entry == itself ? diagonal : 0);
      masked = move_excluded(pair, mask, rows + cluster * room.row, row_masks, masked);
    }
    for_each_exclusion([](std::uint64_t& mask, std::uint64_t /*bit*/) { mask = 0; });

    extents[cluster].masked_end = std::min(masked, room.masked);
    extents[cluster].lj_atoms = static_cast<int>(bounds[2 * cluster + 1].w);
    longest = std::max(longest, masked);
  }
  note_needed(needed->masked, longest);
  if (longest > room.masked) report_trouble(*status, trouble_list_full, step_offset);
}

}  // namespace

std::unique_ptr<Kernel> make_cpu_search_kernel() {
  return cpu::make_kernel("find_cluster_pairs", OCTOMD_BEST_TARGET(find_cluster_pairs));
}

std::unique_ptr<Kernel> make_cpu_mask_kernel() { return cpu::make_kernel("mask_exclusions", mask_exclusions); }

}  // namespace octomd
#endif
