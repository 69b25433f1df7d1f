#include "forces/pme/shared_grid.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "device/cpu/cpu_device.h"

namespace octomd {
namespace {

/// The cells along an axis that the region covers, or all if their splines then touch every point.
Range covered_cells(const Region& region, const GridLayout& layout, int axis) {
  // For the rounding of the kernels' single precision.
  const double reach = region.half_widths[axis] + 1e-4;
  const int size = layout.points[axis];
  const auto cell_at = [&](double offset) {
    return static_cast<int>(std::floor((region.centre[axis] + offset) * size));
  };
  const int count = cell_at(reach) - cell_at(-reach) + 1;
  if (count + layout.order > size) return {0, size};
  const int first = (cell_at(-reach) % size + size) % size;
  return {first, first + count};
}

/// The points along an axis that atoms in the region touch: one range, or two across the edge of the cell.
std::vector<Range> touched_points(const Region& region, const GridLayout& layout, int axis) {
  const int size = layout.points[axis];
  const int row_end = size + (axis == 2 ? layout.overhang : 0);
  const Range cells = covered_cells(region, layout, axis);
  if (cells.size() == size) return {{0, row_end}};
  const int end = cells.end + layout.order - 1;
  if (end <= size) return {{cells.first, end}};
  return {{cells.first, std::min(end, row_end)}, {0, end - size}};
}

SharedGrid::Arrays allocate_arrays(const Peers& peers, const GridLayout& layout) {
  if (!peers.is_alone() && std::ranges::count(peers.ranks().all_gather_one(layout), layout) != peers.size()) {
    throw Error(ErrorKind::device, "the ranks' devices lay out the PME grid in different ways",
                "give all ranks of a simulation the same kind of device, with -backend and OCTOMD_SIMD");
  }
  Device& device = peers.device();
  const std::size_t points = std::size_t{1} * layout.points[0] * layout.plane;
  const std::size_t modes = std::size_t{1} * layout.points[0] * layout.mode_plane;
  const auto room_for = [](std::size_t floats) {
    return (floats * sizeof(float) / SharedMemory::alignment + 2) * SharedMemory::alignment;  // Loads run past the end.
  };
  const std::size_t array_bytes = room_for(modes) + room_for(points);
  std::unique_ptr<SharedMemory> common;
  if (peers.neighbours() != nullptr && peers.neighbours()->size() == peers.size())
    common = peers.neighbours()->share_memory(peers.is_first() ? array_bytes + SharedMemory::alignment : 0);
  const auto array = [&](std::size_t start, std::size_t floats) -> Buffer<float> {
    if (!common) return device.allocate<float>(floats);
    return {cpu::borrow_memory(device, {common->parts[0] + start, floats * sizeof(float)}), floats};
  };
  Buffer<float> spectrum = array(0, modes);
  Buffer<float> potential = array(room_for(modes), points);
  int* counters = common ? reinterpret_cast<int*>(common->parts[0] + array_bytes) : nullptr;
  return {std::move(common), counters, device.allocate<float>(points), std::move(spectrum), std::move(potential)};
}

}  // namespace

SharedGrid::SharedGrid(Domain& domain, const GridLayout& layout)
    : arrays(allocate_arrays(domain.peers, layout)),
      domain_(&domain),
      layout_(layout),
      charges_(domain.peers, Mail::charges),
      to_columns_(domain.peers, Mail::to_columns, arrays.common != nullptr),
      to_planes_(domain.peers, Mail::to_planes, arrays.common != nullptr),
      potential_(domain.peers, Mail::potential, arrays.common != nullptr) {
  if (domain.peers.is_alone()) return;
  own_planes_ = make_parts([&](int rank) { return spectrum_blocks(planes(), columns_of(rank)); });
  own_columns_ = make_parts([&](int rank) { return spectrum_blocks(planes_of(rank), columns()); });
  to_columns_.resize(own_planes_.floats, own_columns_.floats);
  to_planes_.resize(own_columns_.floats, own_planes_.floats);
}

Range SharedGrid::planes_of(int rank) const { return Range{0, layout_.points[0]}.piece(rank, domain_->peers.size()); }

Range SharedGrid::columns_of(int rank) const {
  return Range{0, layout_.column_count}.piece(rank, domain_->peers.size());
}

std::vector<Int4> SharedGrid::brick_blocks(const Region& region, Range planes) const {
  if (region.is_empty()) return {};
  const std::vector<Range> along_y = touched_points(region, layout_, 1);
  const std::vector<Range> along_z = touched_points(region, layout_, 2);
  std::vector<Int4> blocks;
  for (const Range xs : touched_points(region, layout_, 0)) {
    for (int x = std::max(xs.first, planes.first); x < std::min(xs.end, planes.end); ++x) {
      for (const Range ys : along_y) {
        for (const Range zs : along_z) blocks.push_back({x, ys.first * layout_.row + zs.first, ys.size(), zs.size()});
      }
    }
  }
  return blocks;
}

std::vector<Int4> SharedGrid::spectrum_blocks(Range planes, Range columns) const {
  std::vector<Int4> blocks;
  for (int x = planes.first; x < planes.end; ++x) {
    blocks.push_back({x, columns.first * layout_.column, 1, columns.size() * layout_.column});
  }
  return blocks;
}

/// `blocks_for(rank)` gives, for each block, its plane, its start in that, and the number and length of its rows.
template <typename BlocksFor>
SharedGrid::Parts SharedGrid::make_parts(BlocksFor blocks_for) const {
  const Peers& peers = domain_->peers;
  Parts parts{.floats = std::vector<int>(peers.size())};
  std::vector<std::vector<Int4>> blocks_of_plane(layout_.points[0]);
  for (int rank = 0, place = 0; rank < peers.size(); place += parts.floats[rank++]) {
    if (rank == peers.rank()) continue;
    for (const auto [plane, start, rows, length] : blocks_for(rank)) {
      blocks_of_plane[plane].push_back({place + parts.floats[rank], start, rows, length});
      parts.floats[rank] += rows * length;
    }
  }
  std::vector<Int2> planes;
  std::vector<Int4> blocks;
  for (int plane = 0; const std::vector<Int4>& own : blocks_of_plane) {
    if (!own.empty()) planes.push_back({plane, static_cast<int>(blocks.size())});
    blocks.insert(blocks.end(), own.begin(), own.end());
    ++plane;
  }
  parts.plane_count = static_cast<int>(planes.size());
  planes.push_back({0, static_cast<int>(blocks.size())});
  parts.planes = peers.device().upload(planes);
  parts.blocks = peers.device().upload(blocks);
  return parts;
}

void SharedGrid::take_share(const Share& share) {
  region_ = share.regions[share.rank];
  own_brick_ = make_parts([&](int rank) { return brick_blocks(region_, planes_of(rank)); });
  other_bricks_ = make_parts([&](int rank) { return brick_blocks(share.regions[rank], planes()); });
  charges_.resize(own_brick_.floats, other_bricks_.floats);
  potential_.resize(other_bricks_.floats, own_brick_.floats);
  if (!share.follows_trouble) return;
  // Steps that ran on after the trouble may have left anything outside the brick.
  const std::vector<float> zeros(arrays.charges.size());
  domain_->device().write(arrays.charges, zeros);
  if (!arrays.common || domain_->peers.is_first()) domain_->device().write(arrays.potential, zeros);
}

Kernel& SharedGrid::kernel(const char* name) const {
  Device& device = domain_->device();
  return device.kernel(
      {.file = "forces/pme/shared_grid.kernel", .name = name, .group_size = device.properties().group_size(256)});
}

/// If it `moves` the values, the sender clears them and the receiver adds them.
void SharedGrid::exchange(Plan& plan, Mailbox& mailbox, const Buffer<float>& array, const Parts& from, const Parts& to,
                          bool moves) {
  if (domain_->peers.is_alone()) return;
  if (arrays.common && !moves) {
    mailbox.send(plan);
    mailbox.receive(plan);
    return;
  }
  const int plane = static_cast<int>(array.size() / layout_.points[0]);
  plan.launch(kernel("pack_blocks"), from.plane_count, reads(from.planes), reads(from.blocks), plane, layout_.row,
              static_cast<int>(moves), writes(array), writes(mailbox.outbox()));
  mailbox.send(plan);
  const Buffer<float>& inbox = mailbox.receive(plan);
  plan.launch(kernel("unpack_blocks"), to.plane_count, reads(to.planes), reads(to.blocks), plane, layout_.row,
              static_cast<int>(moves), writes(array), reads(inbox));
}

Range SharedGrid::cells(int axis) const { return region_.is_empty() ? Range{} : covered_cells(region_, layout_, axis); }

void SharedGrid::check_region(Plan& plan, Step step) const {
  const Domain& domain = *domain_;
  if (domain.peers.is_alone()) return;
  const auto as_float4 = [](Vec3 value) { return Float4{narrow(value).x, narrow(value).y, narrow(value).z, 0}; };
  const int clusters = domain.slots(Part::owned).end / cluster_size;
  plan.launch_items(kernel("check_region"), clusters, reads(domain.positions), reads(domain.atom_of_slot), clusters,
                    reads(domain.box), as_float4(region_.centre), as_float4(region_.half_widths),
                    adds_to(domain.status), step.offset);
}

void SharedGrid::collect_charges(Plan& plan) {
  exchange(plan, charges_, arrays.charges, own_brick_, other_bricks_, true);
}

void SharedGrid::turn_to_columns(Plan& plan) {
  exchange(plan, to_columns_, arrays.spectrum, own_planes_, own_columns_, false);
}

void SharedGrid::turn_to_planes(Plan& plan) {
  exchange(plan, to_planes_, arrays.spectrum, own_columns_, own_planes_, false);
}

void SharedGrid::return_potential(Plan& plan) {
  exchange(plan, potential_, arrays.potential, other_bricks_, own_brick_, false);
}

}  // namespace octomd
