#include "pairs/pair_list.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <numeric>

#include "pairs/prune_cpu.h"
#include "pairs/row_groups.h"
#include "pairs/search_cpu.h"

namespace octomd {
namespace {

// Rows are whole sub-groups at any width.
constexpr int size_step = 64;

int round_up(double size) { return (static_cast<int>(size) / size_step + 1) * size_step; }

/// A first guess. A cluster owns half of its pairs on average, and some own far more.
ListSizes expected_sizes(const ListSettings& settings, double density, const Domain& domain) {
  const double cluster_edge = std::cbrt(double{cluster_size} / density);
  const auto atoms_within = [&](double radius) {
    return std::min<double>(density * 4 / 3 * std::numbers::pi * std::pow(radius, 3), 8.0 * domain.atom_count());
  };
  return {round_up(atoms_within(settings.outer_radius + cluster_edge) / double{cluster_size}),
          settings.tiles ? 0 : round_up(atoms_within(settings.inner_radius + cluster_edge / 2)), 2 * size_step};
}

}  // namespace

PairList::PairList(Domain& domain, const System& system, const AtomKinds& kinds, const Box& box, double density,
                   double cutoff, const ListSettings& settings)
    : domain_(&domain), cutoff_(cutoff), settings_(settings), grid_(domain, kinds.of_atom, box, density) {
  std::vector<int> starts, partners;
  std::vector<std::vector<int>> starts_of_type;
  for (const MoleculeType& type : system.molecule_types) {
    std::vector<int>& own = starts_of_type.emplace_back();
    for (int atom = 0; const std::vector<int>& excluded : type.exclusions) {
      own.push_back(static_cast<int>(partners.size()));
      partners.push_back(static_cast<int>(excluded.size()));
      for (const int partner : excluded) partners.push_back(partner - atom);
      ++atom;
    }
  }
  system.for_each_molecule([&](const MoleculeType& type, AtomId /*first*/) {
    std::ranges::copy(starts_of_type[&type - system.molecule_types.data()], std::back_inserter(starts));
  });
  Device& device = domain.device();
  exclusion_starts_ = device.upload(starts);
  exclusions_ = device.upload(partners);
  needed_ = device.allocate<ListSizes>(1);
  if (device.is_cpu()) cpu_kernels_ = {make_cpu_search_kernel(), make_cpu_mask_kernel(), make_cpu_prune_kernel()};
  allocate_lists(expected_sizes(settings, density, domain));
}

void PairList::follow_layout() {
  grid_.follow_layout();
  allocate_lists(room_);
}

void PairList::allocate_lists(const ListSizes& room) {
  Device& device = domain_->device();
  const auto clusters = static_cast<std::size_t>(grid_.cluster_count());
  room_ = {room.outer, std::max(room.row, room.masked), room.masked};
  outer_ = {};
  rows = spare_rows_ = {};
  tiles.reset();
  outer_counts_ = device.allocate<int>(clusters);
  outer_ = device.allocate<Int2>(clusters * room_.outer);
  rows = allocate_rows();
  allocate_spares();
  std::vector<int> numbers(clusters);
  std::iota(numbers.begin(), numbers.end(), 0);
  order = device.upload(numbers);
  plain_order = device.upload(numbers);
  masks = device.allocate<std::uint8_t>(clusters * room_.masked);
  if (settings_.tiles) tiles.emplace(*domain_, *settings_.tiles, room_);
}

RowSet PairList::allocate_rows() const {
  Device& device = domain_->device();
  const auto clusters = static_cast<std::size_t>(grid_.cluster_count());
  return {device.allocate<std::uint32_t>(clusters * room_.row), device.allocate<RowExtent>(clusters)};
}

void PairList::allocate_spares() {
  if (settings_.parts_ahead == 0 || spare_rows_.entries.size() > 0) return;
  spare_rows_ = allocate_rows();
  forecast_ = domain_->device().allocate<Float4>(domain_->slot_count());
}

void PairList::set_settings(const ListSettings& settings) {
  settings_ = settings;
  allocate_spares();
}

bool PairList::grow() {
  const ListSizes needed = domain_->device().read(needed_)[0];
  // Growing in a run costs a new plan, so it comes early and is generous.
  // Steps that ran on after an overflow may have asked for anything, so a list at most doubles.
  const auto grown = [](int room, int need) {
    return need * 1.2 > room ? std::min(round_up(need * 1.4), 2 * room) : room;
  };
  domain_->device().write(needed_, {ListSizes{}});
  domain_->device().write(domain_->status, {Status{}});
  const ListSizes room{grown(room_.outer, needed.outer), grown(room_.row, needed.row),
                       grown(room_.masked, needed.masked)};
  const bool grows = room.outer != room_.outer || room.row != room_.row || room.masked != room_.masked;
  if (grows) allocate_lists(room);
  return domain_->peers.any(grows);
}

Status PairList::fit() {
  Step search;
  search.search = true;
  search.slow_forces = false;  // No pair kernel follows.
  Status status;
  do {
    Plan plan;
    domain_->send_positions(plan, search, settings_.outer_radius);
    add_tasks(plan, search);
    domain_->device().run(std::move(plan));
    status = domain_->device().read(domain_->status)[0];
  } while (grow());
  return status;
}

Kernel& PairList::subgroup_kernel(const char* file, const char* name, const KernelOptions& options,
                                  int subgroups) const {
  for (const std::unique_ptr<Kernel>& native : cpu_kernels_) {
    if (native && native->spec().name == name) return *native;
  }
  Device& device = domain_->device();
  return device.kernel({.file = file,
                        .name = name,
                        .options = options,
                        .group_size = subgroups * device.properties().subgroup_width,
                        .min_resident_groups = wanted_resident_rows / subgroups});
}

void PairList::add_tasks(Plan& plan, Step step) const {
  if (step.search) {
    add_search(plan, step);
    add_pruning(plan, step, domain_->positions, rows, 0, 1);
    if (!tiles && settings_.search_interval > 1 && !domain_->device().is_cpu()) add_ordering(plan);
  } else if (step.prune != 0 && settings_.parts_ahead == 0) {
    add_pruning(plan, step, domain_->positions, rows, step.prune - 1, settings_.prune_parts);
  }
}

void PairList::add_later_tasks(Plan& plan, Step step) const {
  if (settings_.parts_ahead == 0) return;
  const Domain& domain = *domain_;
  Device& device = domain.device();
  const auto kernel = [&](const char* name, int size) -> Kernel& {
    return device.kernel(
        {.file = "pairs/prune_ahead.kernel", .name = name, .group_size = device.properties().group_size(size)});
  };
  if (step.search) {
    plan.launch(kernel("copy_row_heads", 32), grid_.cluster_count(), reads(rows.entries), reads(rows.extents), room_,
                writes(spare_rows_.entries), writes(spare_rows_.extents));
  } else if (step.prune != 0) {
    const int slots = domain.slot_count();
    plan.launch_items(kernel("forecast_positions", 256), slots, slots, reads(domain.positions),
                      reads(domain.atom_of_slot), reads(domain.velocities), static_cast<float>(settings_.foresight),
                      writes(forecast_));
    add_pruning(plan, step, forecast_, step.spare_rows ? rows : spare_rows_, step.prune - 1, settings_.parts_ahead);
  }
}

void PairList::add_search(Plan& plan, Step step) const {
  const Domain& domain = *domain_;
  const int clusters = grid_.cluster_count();
  grid_.add_tasks(plan, step, !tiles);
  plan.launch(subgroup_kernel("pairs/search.kernel", "find_cluster_pairs"), clusters, reads(domain.rank_of_column),
              domain.peers.rank(), domain.strip_size(), reads(domain.positions), reads(grid_.bounds), reads(domain.box),
              domain.grid(), reads(grid_.column_starts), reads(grid_.bin_starts), static_cast<float>(cutoff_),
              static_cast<float>(settings_.outer_radius), room_, writes(outer_), writes(outer_counts_),
              adds_to(needed_), adds_to(domain.status), step.offset);
  plan.launch(subgroup_kernel("pairs/search.kernel", "mask_exclusions"), clusters, reads(grid_.bounds),
              reads(domain.atom_of_slot), reads(domain.cluster_slot_of_atom), reads(exclusion_starts_),
              reads(exclusions_), room_, writes(outer_), reads(outer_counts_), writes(rows.entries), writes(masks),
              writes(rows.extents), adds_to(needed_), adds_to(domain.status), step.offset);
  if (tiles) tiles->add_packing(plan, step, *this);
}

void PairList::add_pruning(Plan& plan, Step step, const Buffer<Float4>& positions, const RowSet& target, int turn,
                           int parts) const {
  if (tiles) {
    if (!pair_kernel_prunes(step)) tiles->add_pruning(plan, settings_.inner_radius, turn, parts);
    return;
  }
  const Domain& domain = *domain_;
  const int clusters = grid_.cluster_count();
  const DeviceProperties& device = domain.device().properties();
  const int per_group = rows_per_group(device);
  const bool trims = step.search && settings_.prune_interval > 0;
  Kernel& prune = subgroup_kernel("pairs/prune.kernel", "prune_rows",
                                  KernelOptions()
                                      .set("OPT_TRIMS", trims)
                                      .set("OPT_HALVES", device.has_half_pairs)
                                      .set("OPT_TWO_RADII", settings_.lj_excess > 0)
                                      .set("OPT_FAR", settings_.far_radius > 0),
                                  per_group);
  const double radius = settings_.inner_radius;
  // Few atoms close in by more than half of the buffer, and the far forces are still good a little further in.
  const RowRadii radii{static_cast<float>(radius - settings_.lj_excess), static_cast<float>(radius),
                       static_cast<float>(settings_.far_radius > 0 ? settings_.far_radius + (radius - cutoff_) / 2 : 0),
                       static_cast<float>(radius - cutoff_), static_cast<float>(settings_.outer_radius)};
  plan.launch(prune, (clusters + parts * per_group - 1) / (parts * per_group), reads(positions), turn, clusters, parts,
              reads(domain.box), radii, room_, reads(outer_), reads(outer_counts_), writes(target.entries),
              writes(target.extents), writes(used_if(trims, outer_)), writes(used_if(trims, outer_counts_)),
              adds_to(needed_), adds_to(domain.status), step.offset);
}

void PairList::add_ordering(Plan& plan) const {
  constexpr int longest_run = 16384;
  Device& device = domain_->device();
  const int clusters = grid_.cluster_count();
  Kernel& kernel = device.kernel({.file = "pairs/row_order.kernel",
                                  .name = "order_rows",
                                  .group_size = device.properties().subgroup_kernel_size(512)});
  plan.launch(kernel, (clusters + longest_run - 1) / longest_run, reads(rows.extents), clusters, room_.row,
              writes(order));
}

}  // namespace octomd
