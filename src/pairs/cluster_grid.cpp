#include "pairs/cluster_grid.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"

namespace octomd {
namespace {

/// Columns in which a super-cluster is a cube, unless a nearly empty box would then need more fillers than atoms.
GridShape choose_shape(const Box& box, int atom_count, double density) {
  constexpr double atoms_per_bin = 4;
  const double area = box[0].x * box[1].y;
  const double most_columns = std::max(16.0, 2.0 * atom_count / double{super_cluster_size});
  const double width = std::max(std::cbrt(double{super_cluster_size} / density), std::sqrt(area / most_columns));
  const auto divide = [](double length, double piece) {
    return std::max(1, static_cast<int>(std::lround(length / piece)));
  };
  const int x = divide(box[0].x, width);
  const int y = divide(box[1].y, width);
  const double atoms_per_column = std::min<double>(density * volume(box), 16.0 * atom_count) / (x * y);
  return {x, y, divide(atoms_per_column, atoms_per_bin)};
}

}  // namespace

ClusterGrid::ClusterGrid(Domain& domain, const std::vector<int>& kind_of_atom, const Box& box, double density)
    : domain_(&domain) {
  const GridShape shape = choose_shape(box, domain.atom_count(), density);
  domain.set_grid(shape);
  Device& device = domain.device();
  column_starts = device.allocate<int>(domain.rank_of_column.size());
  bin_starts = device.allocate<int>(column_starts.size() * (shape.bins_z + 1));
  bin_counts_ = device.allocate<int>(bin_starts.size());
  kind_of_atom_ = device.upload(kind_of_atom);
  follow_layout();
}

void ClusterGrid::follow_layout() {
  Device& device = domain_->device();
  const auto slots = static_cast<std::size_t>(domain_->cluster_slots());
  if (slots >= (1 << entry_slot_bits)) {
    throw Error(ErrorKind::unsupported,
                text("{} atoms need more slots in the pair list than the {} that one device has", domain_->atom_count(),
                     1 << entry_slot_bits),
                "share them among more GPUs with -gpu_id, or more ranks with mpirun");
  }
  bounds = device.allocate<Float4>(2 * slots / cluster_size);
  kind_of_slot = device.allocate<int>(slots);
  by_height_ = device.allocate<int>(slots);
  binned_ = device.allocate<Int2>(slots);
  wrapped_ = device.allocate<Float4>(domain_->arrivals().count);
  arrival_ = device.allocate<Int2>(wrapped_.size());
}

Kernel& ClusterGrid::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel({.file = "pairs/cluster_grid.kernel",
                        .name = name,
                        .group_size = device.properties().subgroup_kernel_size(super_cluster_size)});
}

void ClusterGrid::add_tasks(Plan& plan, Step step, bool lj_first) const {
  const Domain& domain = *domain_;
  const GridShape shape = domain.grid();
  const auto [labels, positions, slots, count] = domain.arrivals();
  const int has_labels = int{labels.size() > 0};

  plan.launch_items(kernel("count_bins"), count, reads(labels), has_labels, count, reads(positions), reads(slots),
                    reads(domain.box), shape, writes(wrapped_), writes(bin_counts_), writes(arrival_));
  plan.launch_items(kernel("scan_bins"), std::ssize(column_starts) * domain.device().properties().subgroup_width, shape,
                    writes(bin_counts_), writes(bin_starts));
  plan.launch(kernel("scan_columns"), 1, shape, reads(domain.rank_of_column), domain.peers.rank(), domain.home_slots(),
              domain.cluster_slots(), reads(bin_starts), writes(column_starts), adds_to(domain.status), step.offset);
  plan.launch_items(kernel("fill_bins"), count, reads(wrapped_), reads(arrival_), count, shape, reads(column_starts),
                    reads(bin_starts), writes(binned_));
  plan.launch_items(kernel("sort_bins"), count, reads(wrapped_), reads(arrival_), count, shape, reads(column_starts),
                    reads(bin_starts), reads(binned_), writes(by_height_), reads(domain.status));
  plan.launch(kernel("form_clusters"), domain.cluster_slots() / super_cluster_size, reads(labels), has_labels,
              writes(by_height_), reads(wrapped_), reads(kind_of_atom_), int{lj_first}, writes(domain.positions),
              writes(slots), writes(used_if(has_labels != 0, domain.cluster_slot_of_atom)), writes(domain.atom_of_slot),
              writes(kind_of_slot), writes(bounds));
}

}  // namespace octomd
