#include "forces/pme/shared_grid.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "device/cpu/cpu_device.h"

namespace octomd {
namespace {

/// The points along x or y that atoms in the region touch: none, one range, or two across the edge of the cell.
std::vector<Range> touched_points(const Region& region, const GridLayout& layout, int axis) {
  if (region.is_empty()) return {};
  // For the rounding of the kernels' single precision.
  const double reach = region.half_widths[axis] + 1e-4;
  const int size = layout.points[axis];
  const auto cell_at = [&](double offset) {
    return static_cast<int>(std::floor((region.centre[axis] + offset) * size));
  };
  const int count = cell_at(reach) - cell_at(-reach) + layout.order;
  if (count >= size) return {{0, size}};
  const int first = (cell_at(-reach) % size + size) % size;
  if (first + count <= size) return {{first, first + count}};
  return {{0, first + count - size}, {first, size}};
}

/// The shortest range around a ring of `size` that holds all the parts, with one point at least.
Range range_around(const std::vector<Range>& parts, int size) {
  std::vector<bool> is_held(size);
  for (const Range part : parts) std::fill(is_held.begin() + part.first, is_held.begin() + part.end, true);
  Range best{0, size};
  for (int point = 0, gap = 0; point < 2 * size; ++point) {
    gap = is_held[point % size] ? 0 : std::min(gap + 1, size - 1);
    if (size - gap < best.size()) best = {(point + 1) % size, (point + 1) % size + size - gap};
  }
  return best;
}

std::vector<GridRun> reversed(std::vector<GridRun> runs) {
  for (GridRun& run : runs) std::swap(run.from, run.to);
  return runs;
}

}  // namespace

SharedGrid::SharedGrid(Domain& domain, const GridLayout& layout)
    : domain_(&domain),
      layout_(layout),
      stores_parts_(layout.stores_parts != 0 && planes().size() < layout.points[0]),
      slabs_(domain.peers.size(), {0, layout.points[0]}),
      collecting_(domain.peers, true),
      to_columns_(domain.peers, false),
      to_planes_(domain.peers, false),
      returning_(domain.peers, false) {
  const Peers& peers = domain.peers;
  if (std::ranges::count(peers.all_gather_one(layout), layout) != peers.size()) {
    throw Error(ErrorKind::device, "the ranks' devices lay out the PME grid in different ways",
                "give all ranks of a simulation the same kind of device, with -backend and OCTOMD_SIMD");
  }
  // Steps that ran on after trouble may have left anything outside the brick.
  domain.registry.keep_clear(charges);
  Device& device = domain.device();
  const std::size_t planes = layout.points[0];
  if (Communicator* ranks = peers.ranks_in_one_memory()) share_arrays(*ranks);
  if (stores_parts_) {
    by_planes = device.allocate<float>(std::size_t{1} * this->planes().size() * layout.mode_plane + 1);
    by_columns = device.allocate<float>(planes * column_pitch());
  } else {
    charges = device.allocate<float>(planes * layout.plane);
    if (!common_) potential = device.allocate<float>(charges.size());
    if (!common_) by_planes = by_columns = device.allocate<float>(planes * layout.mode_plane);
  }
  to_columns_.lay_out(by_planes, by_columns, [&](int from, int to) { return spectrum_runs(from, to); });
  to_planes_.lay_out(by_columns, by_planes, [&](int from, int to) { return reversed(spectrum_runs(to, from)); });
}

void SharedGrid::share_arrays(Communicator& ranks) {
  const std::size_t points = std::size_t{1} * layout_.points[0] * layout_.plane;
  const std::size_t modes = std::size_t{1} * layout_.points[0] * layout_.mode_plane;
  const auto room_for = [](std::size_t floats) {
    return (floats * sizeof(float) / SharedMemory::alignment + 2) * SharedMemory::alignment;  // Loads run past the end.
  };
  const std::size_t array_bytes = room_for(modes) + room_for(points);
  common_ = ranks.share_memory(domain_->peers.is_first() ? array_bytes + SharedMemory::alignment : 0);
  if (!common_) return;
  const auto array = [&](std::size_t start, std::size_t floats) -> Buffer<float> {
    return {cpu::borrow_memory(domain_->device(), {common_->parts[0] + start, floats * sizeof(float)}), floats};
  };
  by_planes = by_columns = array(0, modes);
  potential = array(room_for(modes), points);
  common_counters = reinterpret_cast<int*>(common_->parts[0] + array_bytes);
}

void SharedGrid::follow_layout() {
  const std::vector<Region> regions = domain_->regions();
  if (stores_parts_) {
    for (int rank = 0; rank < std::ssize(regions); ++rank) {
      std::vector<Range> parts = touched_points(regions[rank], layout_, 0);
      parts.push_back(planes_of(rank));
      slabs_[rank] = range_around(parts, layout_.points[0]);
    }
    charges = domain_->device().allocate<float>(std::size_t{1} * slab().size() * layout_.plane);
    potential = domain_->device().allocate<float>(charges.size());
  }
  collecting_.lay_out(charges, charges, [&](int from, int to) { return brick_runs(regions[from], from, to); });
  returning_.lay_out(potential, potential, [&](int from, int to) {
    return common_ ? std::vector<GridRun>() : reversed(brick_runs(regions[to], to, from));
  });
}

Range SharedGrid::planes_of(int rank) const { return Range{0, layout_.points[0]}.piece(rank, domain_->peers.size()); }

Range SharedGrid::columns_of(int rank) const {
  return Range{0, layout_.column_count}.piece(rank, domain_->peers.size());
}

int SharedGrid::place_in_slab(int rank, int x) const {
  return (x - slabs_[rank].first + layout_.points[0]) % layout_.points[0];
}

int SharedGrid::column_pitch() const {
  const int ranks = domain_->peers.size();
  return stores_parts_ ? (layout_.column_count + ranks - 1) / ranks * layout_.column : layout_.mode_plane;
}

std::vector<GridRun> SharedGrid::brick_runs(const Region& region, int holder, int transformer) const {
  std::vector<GridRun> runs;
  if (holder == transformer) return runs;
  const Range planes = planes_of(transformer);
  for (const Range xs : touched_points(region, layout_, 0)) {
    for (int x = std::max(xs.first, planes.first); x < std::min(xs.end, planes.end); ++x) {
      for (const Range ys : touched_points(region, layout_, 1)) {
        const auto start = [&](int rank) { return place_in_slab(rank, x) * layout_.plane + ys.first * layout_.row; };
        runs.push_back({start(holder), start(transformer), ys.size() * layout_.row});
      }
    }
  }
  return runs;
}

std::vector<GridRun> SharedGrid::spectrum_runs(int transformer, int solver) const {
  std::vector<GridRun> runs;
  const Range planes = planes_of(transformer), columns = columns_of(solver);
  if (common_ || columns.size() == 0 || (transformer == solver && !stores_parts_)) return runs;
  const int first_float = columns.first * layout_.column;
  for (int x = planes.first; x < planes.end; ++x) {
    runs.push_back({(x - (stores_parts_ ? planes.first : 0)) * layout_.mode_plane + first_float,
                    x * column_pitch() + (stores_parts_ ? 0 : first_float), columns.size() * layout_.column});
  }
  return runs;
}

}  // namespace octomd
