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
    : shape(choose_shape(box, domain.local_count(), density)), domain_(&domain) {
  Device& device = domain.device();
  const int atoms = domain.local_count();
  const int columns = shape.columns_x * shape.columns_y;
  const std::int64_t slots = atoms + std::int64_t{super_cluster_size - 1} * std::min(columns, atoms);
  if (slots >= (1 << entry_slot_bits)) {
    throw Error(ErrorKind::unsupported, text("{} atoms need {} slots in the pair list, and one device has {}", atoms,
                                             slots, 1 << entry_slot_bits));
  }
  domain.reserve_slots(static_cast<int>(slots));

  const std::size_t bins = static_cast<std::size_t>(columns) * (shape.bins_z + 1);
  column_starts = device.allocate<int>(columns);
  bin_starts = device.allocate<int>(bins);
  bounds = device.allocate<Float4>(std::size_t{2} * cluster_count());
  kind_of_slot = device.allocate<int>(domain.slot_count());
  kind_of_atom_ = device.upload(kind_of_atom);
  bin_counts_ = device.allocate<int>(bins);
  by_height_ = device.allocate<int>(domain.slot_count());
  wrapped_ = device.allocate<Float4>(atoms);
  arrival_ = device.allocate<Int2>(atoms);
  binned_ = device.allocate<Int2>(domain.slot_count());
}

void ClusterGrid::add_tasks(Plan& plan, bool lj_first) const {
  const Domain& domain = *domain_;
  const DeviceProperties& properties = domain.device().properties();
  const auto kernel = [&](const char* name) -> Kernel& {
    return domain.device().kernel({.file = "pairs/cluster_grid.kernel",
                                   .name = name,
                                   .group_size = properties.subgroup_kernel_size(super_cluster_size)});
  };
  const int atoms = domain.local_count();
  const int columns = shape.columns_x * shape.columns_y;

  plan.launch_items(kernel("count_bins"), atoms, reads(domain.positions), reads(domain.slot_of_atom), atoms,
                    reads(domain.box), shape, writes(wrapped_), writes(bin_counts_), writes(arrival_));
  plan.launch_items(kernel("scan_bins"), std::int64_t{columns} * properties.subgroup_width, shape, writes(bin_counts_),
                    writes(bin_starts));
  plan.launch(kernel("scan_columns"), 1, shape, reads(bin_starts), writes(column_starts));
  plan.launch_items(kernel("fill_bins"), atoms, reads(wrapped_), reads(arrival_), atoms, shape, reads(column_starts),
                    reads(bin_starts), writes(binned_));
  plan.launch_items(kernel("sort_bins"), atoms, reads(wrapped_), reads(arrival_), atoms, shape, reads(column_starts),
                    reads(bin_starts), reads(binned_), writes(by_height_), reads(domain.status));
  plan.launch(kernel("form_clusters"), domain.slot_count() / super_cluster_size, writes(by_height_), reads(wrapped_),
              reads(kind_of_atom_), Domain::filler_position, int{lj_first}, writes(domain.positions),
              writes(domain.slot_of_atom), writes(domain.atom_of_slot), writes(kind_of_slot), writes(bounds));
}

}  // namespace octomd
