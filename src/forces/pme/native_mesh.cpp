#include <algorithm>
#include <cmath>

#include "device/cpu/claims.h"
#include "forces/pme/mesh.h"
#include "forces/pme/native_grid.h"
#include "forces/pme/shared_grid.h"

namespace octomd {
namespace mesh {
namespace {

int round_up(int count, int size) { return (count + size - 1) / size * size; }

}  // namespace

NativeGrid::NativeGrid(const MeshSpec& mesh_spec)
    : spec(mesh_spec), window(spec.window().polynomials()), lanes(lane_count()), green(spec.green.cubic_pieces()) {
  for (int axis = 0; axis < 3; ++axis)
    axes[axis] = {spec.grid[axis], choose_radices(spec.grid[axis]), spec.modes(axis)};
  const auto [nx, ny, nz] = spec.grid;
  // Odd numbers of cache lines keep strided loads from meeting in a few sets of the cache.
  constexpr int cache_line = 2 * max_lanes;
  row = (round_up(nz - 1 + round_up(spec.order, 4), cache_line) / cache_line | 1) * cache_line;
  plane = (ny | 1) * row;
  for (int x = 0; x < nx + spec.order; ++x) plane_starts.push_back(x % nx * plane);
  for (int y = 0; y < ny + spec.order; ++y) row_starts.push_back(y % ny * row);

  chunks = ny / 2 / lanes + 1;
  mode_plane = chunks * nz | 1;
  for (int ky = 0; ky < chunks * lanes; ++ky) {
    const Float4 mode = 2 * ky <= ny ? axes[1].modes[ky] : Float4{.z = 1};
    ky_frequencies.push_back(mode.z);
    ky_factors.push_back(mode.w);
    ky_copies.push_back(static_cast<float>(spec.copies_of_ky(ky)));
  }
  scratch_floats = round_up(2 * lanes * (3 * std::max({nx, ny, nz}) + chunks * row), cache_line);
}

}  // namespace mesh

namespace {

class NativeMesh : public Mesh {
 public:
  NativeMesh(Domain& domain, const MeshSpec& spec)
      : domain_(&domain),
        grid_(spec),
        shared_(domain, {.points = spec.grid,
                         .order = spec.order,
                         .row = grid_.row,
                         .plane = grid_.plane,
                         .mode_plane = 2 * grid_.lanes * grid_.mode_plane,
                         .column = 2 * grid_.lanes,
                         .column_count = grid_.chunks * spec.grid[2]}),
        scratch_(domain.device().allocate<float>(std::size_t{1} * domain.device().properties().compute_units *
                                                 grid_.scratch_floats)) {
    int* counters = shared_.common_counters;
    if (counters == nullptr) return;
    // Ranks that are ahead take over these two stages, which lets one that is late catch up.
    constexpr int columns_at_once = 4;
    for (Kernel* solve : {solve_.get(), solve_with_sums_.get()})
      cpu::work_by_claims(*solve, {grid_.chunks * spec.grid[2], columns_at_once, counters, counters + 1});
    cpu::work_by_claims(*back_, {spec.grid[0], 1, counters + 1, counters});
  }

  void follow_layout() override { shared_.follow_layout(); }

  void add_tasks(Plan& plan, Step step, const Pass& pass, const Buffer<Float4>& forces) override {
    const Domain& domain = *domain_;
    const MeshSpec& spec = grid_.spec;
    const bool common = shared_.common_counters != nullptr;
    const Buffer<float>&charges = shared_.charges, &spectrum = shared_.by_planes, &potential = shared_.potential;
    const Range planes = shared_.planes();
    const Range claimants{0, domain.device().properties().compute_units};
    const Range columns = common ? claimants : shared_.columns();
    const Range planes_back = common ? claimants : planes;
    const int slots = domain.home_slots();
    const int blocks = (slots + mesh::block_slots - 1) / mesh::block_slots;
    const auto on_atoms = [&](Kernel& kernel, const auto&... rest) {
      plan.launch(kernel, blocks, reads(domain.positions), reads(domain.atom_of_slot), reads(pass.strengths), slots,
                  reads(domain.box), rest...);
    };
    on_atoms(*spread_, adds_to(charges));
    shared_.collect_charges(plan);
    plan.launch(*forward_, planes.size(), planes.first, writes(charges), writes(scratch_), writes(spectrum));
    shared_.turn_to_columns(plan);
    const bool has_sums = step.virial || step.energy;
    plan.launch(has_sums ? *solve_with_sums_ : *solve_, columns.size(), columns.first, writes(spectrum),
                writes(scratch_), reads(domain.box), spec.green.scales(pass.coupling, 1), pass.share_at(step),
                reads(domain.controls), adds_to(has_sums ? domain.ledger.sums() : Buffer<double>()));
    shared_.turn_to_planes(plan);
    plan.launch(*back_, planes_back.size(), planes_back.first, reads(spectrum), writes(scratch_), writes(potential));
    shared_.return_potential(plan);
    on_atoms(*gather_, reads(potential), adds_to(forces));
  }

 private:
  Domain* domain_;
  mesh::NativeGrid grid_;
  SharedGrid shared_;
  Buffer<float> scratch_;
  std::unique_ptr<Kernel> spread_ = mesh::make_spread_kernel(grid_);
  std::unique_ptr<Kernel> forward_ = mesh::make_forward_kernel(grid_);
  std::unique_ptr<Kernel> solve_ = mesh::make_solve_kernel(grid_, false);
  std::unique_ptr<Kernel> solve_with_sums_ = mesh::make_solve_kernel(grid_, true);
  std::unique_ptr<Kernel> back_ = mesh::make_back_kernel(grid_);
  std::unique_ptr<Kernel> gather_ = mesh::make_gather_kernel(grid_);
};

}  // namespace

std::unique_ptr<Mesh> make_native_mesh(Domain& domain, const MeshSpec& spec) {
  return std::make_unique<NativeMesh>(domain, spec);
}

}  // namespace octomd
