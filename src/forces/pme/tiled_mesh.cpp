#include <algorithm>
#include <cmath>
#include <optional>

#include "device/sharers.h"
#include "forces/pme/grid_solver.h"
#include "forces/pme/mesh.h"
#include "forces/pme/mesh_potential.h"

namespace octomd {
namespace {

/// The grid points that a work-group has room for.
struct TileShape {
  int x = 0, y = 0, z = 0;

  /// With 16 banks between planes and an odd number of quads between rows, close atoms seldom meet in a bank.
  int plane_pitch() const { return (y * z + 15) / 32 * 32 + 16; }
  int quads() const { return x * plane_pitch() / 4; }
};

/// The tile that holds a brick of atoms with these edges, wherever it lies.
TileShape tile_around(Vec3 edges, const MeshSpec& spec, const Box& box) {
  const double w = edges.z / box[2].z;
  const double v = (edges.y + w * std::abs(box[2].y)) / box[1].y;
  const double u =
      (edges.x + edges.y * std::abs(box[1].x) / box[1].y + w * std::abs(box[2].x - box[2].y * box[1].x / box[1].y)) /
      box[0].x;
  const auto points = [&](double fraction, int axis) {
    return static_cast<int>(std::min(std::ceil(fraction * spec.grid[axis]), 100.0)) + spec.order;
  };
  // Along z, the tile starts up to three points early, at a whole quad.
  return {points(u, 0), points(v, 1), 4 * ((points(w / spec.z_stretch, 2) + 6) / 4 | 1)};
}

/// If not, a launch takes as long as its slowest group, which more work-items and a roomier tile shorten.
bool fills_device(const Domain& domain) {
  return domain.atom_count() / domain.peers.size() >=
         4 * super_cluster_size * domain.device().properties().compute_units;
}

/// Of the groups that spread and gather. A high order has the work for more work-items to share.
int widest_group(const Domain& domain, const MeshSpec& spec) {
  const DeviceProperties& device = domain.device().properties();
  const bool is_possible = device.max_group_size >= 512 && device.subgroup_width >= 512 / super_cluster_size;
  return is_possible && spec.order > 4 && !fills_device(domain) ? 512 : 256;
}

/// It pays where launches bound the step. In a graph, it is slower at any size.
bool gathers_in_update(const Domain& domain, const MeshSpec& spec) {
  constexpr int most_atoms_per_unit = 384;
  const DeviceProperties& device = domain.device().properties();
  return !device.has_graphs && domain.atom_count() < most_atoms_per_unit * device.compute_units && spec.order == 4 &&
         !spec.own_strengths && device.independent_subgroups && device.subgroup_width >= 8;
}

TileShape choose_tile(const Domain& domain, const MeshSpec& spec, const Box& box) {
  // tile.inc counts up to 2048 quads, and the spreading keeps a kilobyte of weights for each order, and 20 bytes for
  // each work-item's atomics.
  const int spare_bytes =
      domain.device().properties().local_bytes - 1024 * (spec.order + 2) - 20 * widest_group(domain, spec);
  const int most_quads = std::min(2047, spare_bytes / static_cast<int>(sizeof(Float4)));
  // A super-cluster's height varies with the density, and its atoms drift between searches.
  const double edge = std::cbrt(int{super_cluster_size} * volume(box) / std::max(domain.atom_count(), 1));
  for (Vec3 edges = Vec3{1.25, 1.25, 1.5} * (edge * (fills_device(domain) ? 0.92 : 1));; edges *= 0.95) {
    const TileShape tile = tile_around(edges, spec, box);
    if (tile.quads() <= most_quads) return tile;
  }
}

KernelOptions tile_options(const MeshSpec& spec, TileShape tile) {
  KernelOptions options = cell_options(spec);
  options.set("OPT_OWN_STRENGTHS", spec.own_strengths)
      .set("OPT_ORDER", spec.order)
      .set("OPT_NX", spec.grid[0])
      .set("OPT_NY", spec.grid[1])
      .set("OPT_NZ", spec.grid[2])
      .set("OPT_ROW", row_pitch(spec))
      .set("OPT_TILE_X", tile.x)
      .set("OPT_TILE_Y", tile.y)
      .set("OPT_TILE_Z", tile.z)
      .set("OPT_TILE_PLANE", tile.plane_pitch())
      .set("SIZE_TILE_QUADS", tile.quads());
  return options;
}

/// What the largest share of a charge counts on the grid. A point of exact sums holds only 2^31, which the atoms around
/// it could reach on a very coarse grid.
double largest_share(const Device& device, const MeshSpec& spec, const Box& box) {
  constexpr double usual = 0.999 * (1 << 22);
  if (device.summation() != Summation::exact) return usual;
  constexpr double most_atoms_per_volume = 1000;
  const double cell = volume(box) * spec.z_stretch / spec.grid[0] / spec.grid[1] / spec.grid[2];
  const double peak = std::pow(spec.window().peak_weight(), 3);
  return std::min(usual, 0x1p31 * peak / (most_atoms_per_volume * cell));
}

class TiledMesh : public Mesh {
 public:
  TiledMesh(Domain& domain, const MeshSpec& spec, const Box& box);

  void follow_layout() override { solver_.grid.follow_layout(); }
  void add_tasks(Plan& plan, Step step, const Pass& pass, const Buffer<Float4>& forces) override;
  const MeshPotential* potential() const override { return potential_ ? &*potential_ : nullptr; }

 private:
  Domain* domain_;
  MeshSpec spec_;
  double largest_share_;
  GridSolver solver_;
  Kernel* spread_;
  Kernel* gather_;
  std::optional<MeshPotential> potential_;
  /// Sized at first use, since the pair list may add slots after the mesh is built.
  Buffer<Int4> tiles_;
};

TiledMesh::TiledMesh(Domain& domain, const MeshSpec& spec, const Box& box)
    : domain_(&domain), spec_(spec), largest_share_(largest_share(domain.device(), spec, box)), solver_(domain, spec) {
  const DeviceProperties& device = domain.device().properties();
  const TileShape tile = choose_tile(domain, spec, box);
  // Small groups take the fewest instructions. But with the large tiles of a skewed box, too few would be resident.
  const int widest = widest_group(domain, spec);
  const int gather_size = widest > 256 ? widest : !fills_device(domain) || tile.quads() > 1024 ? 128 : 64;
  const int spread_size = std::min(2 * gather_size, widest);
  const bool has_lanes = device.max_group_size >= gather_size && device.independent_subgroups;
  const int gather_lanes = has_lanes ? gather_size / super_cluster_size : 1;
  const bool has_all_planes = solver_.grid.planes().size() == spec.grid[0];
  KernelOptions options = tile_options(spec, tile).set("OPT_SLAB", !has_all_planes);
  spread_ =
      &domain.device().kernel({.file = "forces/pme/spread.kernel",
                               .name = "spread",
                               .options = KernelOptions(options).set(
                                   "OPT_STARTS_CHILDREN", is_bound_by_latency(domain.device(), domain.atom_count())),
                               .group_size = device.group_size(spread_size)});
  gather_ = &domain.device().kernel({.file = "forces/pme/gather.kernel",
                                     .name = "gather",
                                     .options = options.set("SIZE_LANES", gather_lanes),
                                     .group_size = device.group_size(super_cluster_size * gather_lanes)});
  if (gathers_in_update(domain, spec) && has_all_planes) {
    potential_ = {options.set("SIZE_LANES", MeshPotential::lanes),
                  domain.device().upload(std::vector{spec.window().polynomials()}), solver_.grid.potential};
  }
}

void TiledMesh::add_tasks(Plan& plan, Step step, const Pass& pass, const Buffer<Float4>& forces) {
  const Domain& domain = *domain_;
  const int super_clusters = domain.home_slots() / super_cluster_size;
  if (static_cast<int>(tiles_.size()) < super_clusters) tiles_ = domain.device().allocate<Int4>(super_clusters);

  const Range slab = solver_.grid.slab();
  const WindowPolynomials window = spec_.window().polynomials();
  const auto spread_scale =
      static_cast<float>(largest_share_ / (pass.largest * std::pow(spec_.window().peak_weight(), 3)));
  plan.launch(*spread_, super_clusters, reads(domain.positions), reads(domain.atom_of_slot), reads(pass.strengths),
              reads(domain.box), window, spread_scale, writes(tiles_), adds_to(solver_.grid.charges), slab.first,
              slab.size());
  solver_.add_tasks(plan, step, pass, spread_scale);
  if (step.potential != nullptr) return;
  plan.launch(*gather_, super_clusters, reads(domain.positions), reads(domain.atom_of_slot), reads(pass.strengths),
              reads(domain.box), window, reads(tiles_), reads(solver_.grid.potential), adds_to(forces), slab.first,
              slab.size());
}

}  // namespace

std::unique_ptr<Mesh> make_tiled_mesh(Domain& domain, const MeshSpec& spec, const Box& box) {
  return std::make_unique<TiledMesh>(domain, spec, box);
}

}  // namespace octomd
