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
    : shape(choose_shape(box, domain.atom_count(), density)), domain_(&domain) {
  Device& device = domain.device();
  const std::size_t bins = static_cast<std::size_t>(column_count()) * (shape.bins_z + 1);
  const auto allocate_columns = [&] {
    return Columns{device.allocate<int>(column_count() + 1), device.allocate<int>(bins)};
  };
  columns = allocate_columns();
  if (!domain.peers.is_alone()) halo_columns_ = allocate_columns();
  kind_of_atom_ = device.upload(kind_of_atom);
  bin_counts_ = device.allocate<int>(bins);
  domain.reserve_slots(most_slots(domain.local_count()));
  make_room();
}

int ClusterGrid::most_slots(int atoms) const {
  const std::int64_t slots = atoms + std::int64_t{super_cluster_size - 1} * std::min(column_count(), atoms);
  return static_cast<int>(std::min<std::int64_t>(slots, 1 << entry_slot_bits));
}

int ClusterGrid::most_fillers() const { return 2 * (super_cluster_size - 1) * column_count(); }

void ClusterGrid::make_room() {
  Device& device = domain_->device();
  const auto slots = static_cast<std::size_t>(domain_->slot_count());
  if (slots <= by_height_.size()) return;
  if (slots >= (1 << entry_slot_bits)) {
    throw Error(ErrorKind::unsupported,
                text("{} atoms need more slots in the pair list than the {} that one device has",
                     domain_->local_count(), 1 << entry_slot_bits),
                "share them among more ranks, with mpirun");
  }
  bounds = device.allocate<Float4>(2 * slots / cluster_size);
  kind_of_slot = device.allocate<int>(slots);
  by_height_ = device.allocate<int>(slots);
  wrapped_ = device.allocate<Float4>(slots);
  arrival_ = device.allocate<Int2>(slots);
  binned_ = device.allocate<Int2>(slots);
}

void ClusterGrid::add_tasks(Plan& plan, bool lj_first) const {
  add_sorting(plan, Part::owned, columns);
  add_forming(plan, Part::owned, lj_first);
}

void ClusterGrid::sort(Part part) {
  make_room();
  const Columns& sorted = part == Part::owned ? columns : halo_columns_;
  Device& device = domain_->device();
  Plan sorting;
  add_sorting(sorting, part, sorted);
  device.run(std::move(sorting));
  domain_->set_slots(part, {domain_->slots(part).first, device.read(sorted.starts).back()});
  Plan forming;
  add_forming(forming, part, true);
  device.run(std::move(forming));
}

Kernel& ClusterGrid::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel({.file = "pairs/cluster_grid.kernel",
                        .name = name,
                        .group_size = device.properties().subgroup_kernel_size(super_cluster_size)});
}

void ClusterGrid::add_sorting(Plan& plan, Part part, const Columns& sorted) const {
  const Domain& domain = *domain_;
  const DeviceProperties& properties = domain.device().properties();
  const Range places = domain.places(part);
  const Range slots = domain.slots(part);
  const int atoms = places.size();

  plan.launch_items(kernel("count_bins"), atoms, reads(domain.local_atoms), places.first, atoms,
                    reads(domain.positions), reads(domain.slot_of_atom), reads(domain.box), int{part == Part::owned},
                    shape, writes(wrapped_), writes(bin_counts_), writes(arrival_));
  plan.launch_items(kernel("scan_bins"), std::int64_t{column_count()} * properties.subgroup_width, shape,
                    writes(bin_counts_), writes(sorted.bin_starts));
  plan.launch(kernel("scan_columns"), 1, shape, slots.first, reads(sorted.bin_starts), writes(sorted.starts));
  plan.launch_items(kernel("fill_bins"), atoms, reads(wrapped_), reads(arrival_), atoms, shape, reads(sorted.starts),
                    reads(sorted.bin_starts), writes(binned_));
  plan.launch_items(kernel("sort_bins"), atoms, reads(wrapped_), reads(arrival_), atoms, shape, reads(sorted.starts),
                    reads(sorted.bin_starts), reads(binned_), writes(by_height_), reads(domain.status));
}

void ClusterGrid::add_forming(Plan& plan, Part part, bool lj_first) const {
  const Domain& domain = *domain_;
  const Range slots = domain.slots(part);
  plan.launch(kernel("form_clusters"), slots.size() / super_cluster_size, reads(domain.local_atoms),
              domain.places(part).first, slots.first, writes(by_height_), reads(wrapped_), reads(kind_of_atom_),
              Domain::filler_position, int{lj_first}, writes(domain.positions), writes(domain.slot_of_atom),
              writes(domain.atom_of_slot), writes(kind_of_slot), writes(bounds));
}

}  // namespace octomd
