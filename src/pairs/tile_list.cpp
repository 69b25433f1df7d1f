#include "pairs/tile_list.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "device/environment.h"
#include "pairs/pair_list.h"

namespace octomd {
namespace {

/// Kernels read this many entries, and one mask, ahead.
constexpr int overrun = 64;

int divide_up(int count, int size) { return (count + size - 1) / size; }

/// Small systems have too few super-clusters to fill a device, so their lists are cut.
int slices_for(const DeviceProperties& device, int subgroups_per_slice) {
  const int subgroups_per_compute_unit = device.is_gpu ? 64 : 8;
  constexpr int most_slices = 16;
  return std::min(divide_up(device.compute_units * subgroups_per_compute_unit, std::max(subgroups_per_slice, 1)),
                  most_slices);
}

}  // namespace

TileShape tile_shape(const DeviceProperties& device) {
  const int width = device.subgroup_width;
  TileShape shape;
  shape.cluster_size = environment_power_of_two("OCTOMD_TILE_CLUSTER", 4, cluster_size).value_or(width > 8 ? 8 : 4);
  const int pairs = shape.cluster_size * shape.cluster_size;
  if (pairs < width) {
    throw Error(ErrorKind::usage, text("a pair of clusters of 4 cannot fill a sub-group of {}", width),
                "unset OCTOMD_TILE_CLUSTER");
  }
  // A sub-group takes at least one j-atom, and has a pair for each lane. One narrower than a cluster takes whole tiles.
  const int finest = std::min(shape.cluster_size, pairs / width);
  shape.split =
      environment_power_of_two("OCTOMD_TILE_SPLIT", 1, finest).value_or(width < shape.cluster_size ? 1 : finest);
  constexpr int prune_group_size = 128;
  shape.prune_concurrency =
      environment_power_of_two("OCTOMD_TILE_PRUNE_CONCURRENCY", 1, 16)
          .value_or(std::clamp(prune_group_size / (width * cluster_size / shape.j_atoms()), 1, 4));
  return shape;
}

TileList::TileList(Domain& domain, const TileShape& shape, const ListSizes& room)
    : domain_(&domain),
      shape_(shape),
      layout_{room.masked, room.masked + tile_clusters * room.outer,
              slices_for(domain.device().properties(), list_count() * part_count())} {
  Device& device = domain.device();
  const auto lists = static_cast<std::size_t>(list_count());
  const std::size_t packs = lists * layout_.room / pack_size;
  lengths = device.allocate<Int2>(lists);
  entries = device.allocate<std::uint32_t>(packs * pack_size + overrun);
  outer_masks = device.allocate<std::uint32_t>(packs + 1);
  inner_masks = device.allocate<std::uint32_t>(packs * part_count() + 1);
  exclusions = device.allocate<std::uint64_t>(lists * layout_.masked_room * cluster_size);
}

TileList::Launch TileList::launch(KernelSpec spec, int concurrency) const {
  const DeviceProperties& device = domain_->device().properties();
  TileLayout layout = layout_;
  layout.slices = divide_up(layout.slices, concurrency) * concurrency;
  spec.options.set("OPT_TILE_I", shape_.cluster_size).set("OPT_TILE_J", shape_.j_atoms());
  spec.group_size = device.subgroup_kernel_size(concurrency * cluster_size / shape_.j_atoms() * device.subgroup_width);
  const int groups = part_count() * layout.slices * device.subgroup_width / spec.group_size;
  return {std::move(spec), layout, groups};
}

void TileList::add_packing(Plan& plan, Step step, const PairList& list) const {
  Device& device = domain_->device();
  const auto kernel = [&](const char* name) -> Kernel& {
    return device.kernel(
        {.file = "pairs/tile_list.kernel", .name = name, .group_size = device.properties().subgroup_width});
  };
  plan.launch_items(kernel("pack_tiles"), list_count(), list_count(), reads(list.grid().bounds), list.room().outer,
                    reads(list.outer_), reads(list.outer_counts_), layout_, writes(entries), writes(outer_masks),
                    writes(exclusions), writes(lengths), adds_to(list.needed_), adds_to(domain_->status), step.offset);
  plan.launch(kernel("mask_tiles"), list.grid().cluster_count(), list.room(), reads(list.rows.entries),
              reads(list.masks), reads(list.rows.extents), layout_, reads(entries), reads(lengths), writes(exclusions));
}

void TileList::add_pruning(Plan& plan, double radius, int part, int parts) const {
  const Launch prune = launch({.file = "pairs/prune_tiles.kernel", .name = "prune_tiles"}, shape_.prune_concurrency);
  plan.launch(domain_->device().kernel(prune.spec), divide_up(list_count() - part, parts) * prune.groups_per_list,
              reads(domain_->positions), reads(domain_->box), part, parts, static_cast<float>(radius), prune.layout,
              reads(lengths), reads(entries), reads(outer_masks), writes(inner_masks));
}

}  // namespace octomd
