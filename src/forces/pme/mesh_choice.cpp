#include "forces/pme/mesh_choice.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "domain/force_sums.h"
#include "forces/pme/error_model.h"
#include "forces/pme/mesh_spec.h"
#include "forces/pme/pme.h"
#include "forces/pme/radices.h"
#include "model/perturbation.h"
#include "pairs/atom_kinds.h"
#include "pairs/entries.h"

namespace octomd {
namespace {

using Grid = std::array<int, 3>;

/// The shares of the input's error that may be reached: by the estimate at first, by the estimate once a measurement
/// has calibrated it, and by the measurement.
constexpr double estimate_margin = 0.92;
constexpr double calibrated_margin = 0.98;
constexpr double measured_margin = 0.99;
constexpr int most_attempts = 3;
/// dH/dlambda follows the potential, and a coarser grid errs more in that for the same error of the force.
constexpr double free_energy_share = 0.5;
/// In kJ/mol/nm, whatever the input allows. Twice as much costs a coarse grid ten times the error of the pressure.
constexpr double largest_error = 0.65;

/// Two passes of small radices wherever such sizes are close together. Along z, whole quads of floats too.
bool is_fast_size(int size, int axis) {
  int rest = size;
  for (const int prime : {2, 3, 5, 7}) {
    while (rest % prime == 0) rest /= prime;
  }
  return rest == 1 && (axis != 2 || size % 4 == 0) && (size > 196 || choose_radices(size).middle == 1) &&
         choose_radices(size).largest() <= 16;
}

int fast_size(double at_least, int axis) {
  auto size = static_cast<int>(std::ceil(at_least));
  while (!is_fast_size(size, axis)) ++size;
  return size;
}

double point_count(Grid grid) { return 1.0 * grid[0] * grid[1] * grid[2]; }

/// Down, by up to a sixtieth. Simulations of one system then mostly get the very same coefficients, and with them the
/// same kernels, which come from the cache on disk and share the GPU's cache of instructions.
Box rounded_cell(const Box& box, double z_stretch) {
  Box cell{box[0], box[1], box[2] * z_stretch};
  const auto rounded = [](double value, int unit_exponent) {
    return std::ldexp(std::floor(std::ldexp(value, -unit_exponent)), unit_exponent);
  };
  for (Vec3& vector : cell) {
    const double edge = length(vector);
    for (int axis = 0; axis < 3; ++axis)
      vector[axis] = rounded(vector[axis] / edge + 0x1p-13, -12) * rounded(edge, std::ilogb(edge) - 6);
  }
  return cell;
}

double share_without_lj(const System& system) {
  const auto has_no_lj = [](int kind) { return (kind & kind_type_mask) == 0; };
  return static_cast<double>(std::ranges::count_if(AtomKinds(system).of_atom, has_no_lj)) / system.atom_count();
}

/// Proposes settings by their estimated error and cost.
class MeshSearch {
 public:
  MeshSearch(const System& system, const RunParams& params, const Box& box, bool may_shorten, bool on_cpu)
      : on_cpu_(on_cpu),
        cell_(rounded_cell(box, z_stretch(params))),
        model_(system, params, cell_),
        input_(input_mesh(params)),
        atom_count_(system.atom_count()),
        density_(atom_count_ * z_stretch(params) / volume(cell_)) {
    // Rows keep the reach of LJ, and excluded pairs are promised the input's.
    if (!may_shorten || params.nonbonded.lj_cutoff < input_.splitting.cutoff) return;
    // Soft cores end at the Coulomb cut-off.
    if (params.free_energy) return;
    // With multiple time steps, forces that moved to the mesh would be taken less often than the input asks.
    if (params.multiple_time_stepping.factor > 1) return;
    share_without_lj_ = share_without_lj(system);
    cutoff_shares_ = {1, 0.9, 0.8, 0.7};
  }

  const ErrorModel& model() const { return model_; }

  /// Empty if nothing that is so accurate costs less than the input's settings.
  std::optional<MeshSettings> cheapest(double allowed_error) const {
    MeshSettings best = input_;
    for (int order = 4; order <= 6; ++order) {
      // A shorter cut-off needs at least as fine a grid.
      Grid least{};
      for (const double share : cutoff_shares_) {
        const double cutoff = share * input_.splitting.cutoff;
        std::vector<Grid> grids = ladder(cutoff, order);
        const Splitting shortest{.cutoff = cutoff, .polynomial = std::vector<double>(ErrorModel::min_terms)};
        std::erase_if(grids, [&](Grid grid) {
          return point_count(grid) < point_count(least) || cost({shortest, grid, order}) >= cost(best);
        });
        const auto first = std::partition_point(grids.begin(), grids.end(), [&](Grid grid) {
          return model_.best_polynomials(cutoff, grid, order).back().error > allowed_error;
        });
        if (first != grids.end()) least = *first;
        // A somewhat finer grid may do with fewer coefficients.
        for (auto grid = first; grid != grids.end() && point_count(*grid) < 1.5 * point_count(*first); ++grid) {
          for (const auto& [settings, error] : model_.best_polynomials(cutoff, *grid, order)) {
            if (error <= allowed_error && cost(settings) < cost(best)) best = settings;
          }
        }
      }
    }
    return best.splitting.is_gaussian() ? std::nullopt : std::optional(best);
  }

 private:
  /// The time for an atom and a step on an H100, in instructions, of which a pair takes one for each coefficient.
  /// Beside its pairs, a CPU's transforms are cheaper, and it pads a short polynomial.
  double cost(const MeshSettings& settings) const {
    const Splitting& splitting = settings.splitting;
    const double terms =
        splitting.is_gaussian() ? 10 : std::max(static_cast<double>(splitting.polynomial.size()), on_cpu_ ? 6.0 : 0);
    const double listed_pairs = 3.8 * density_ * std::pow(input_.splitting.cutoff, 3);
    // A row reaches about 0.2 nm further from its cluster's centre, and only its atoms without LJ follow this cut-off.
    const double entries_without_lj = 90 * share_without_lj_ * density_ * std::pow(splitting.cutoff + 0.2, 3);
    return terms * listed_pairs + entries_without_lj + 45 * std::pow(settings.order, 3) +
           (on_cpu_ ? 400 : 700) * point_count(settings.grid) / atom_count_;
  }

  /// Ever finer grids of nearly even spacing, from far too coarse to about the input's.
  std::vector<Grid> ladder(double cutoff, int order) const {
    Grid grid{};
    const auto spacing = [&](int axis) { return length(cell_[axis]) / grid[axis]; };
    for (int axis = 0; axis < 3; ++axis) {
      grid[axis] = fast_size(
          std::clamp<double>(2 * length(cell_[axis]) / cutoff, 2 * order, 2 * max_grid_points_along_axis), axis);
    }
    std::vector<Grid> grids;
    while (point_count(grid) <= 1.5 * point_count(input_.grid) &&
           std::ranges::max(grid) <= max_grid_points_along_axis) {
      grids.push_back(grid);
      const double widest = std::max({spacing(0), spacing(1), spacing(2)});
      for (int axis = 0; axis < 3; ++axis) {
        if (spacing(axis) > 0.999 * widest) grid[axis] = fast_size(grid[axis] + 1, axis);
      }
    }
    return grids;
  }

  bool on_cpu_;
  Box cell_;
  ErrorModel model_;
  MeshSettings input_;
  double atom_count_, density_;
  double share_without_lj_ = 0;
  std::vector<double> cutoff_shares_{1};
};

/// The root mean square difference between the mesh forces of each pair of settings.
std::vector<double> measure_differences(Device& device, const System& system, const RunParams& params,
                                        const State& state, const std::vector<std::array<MeshSettings, 2>>& pairs) {
  Domain domain(device, system, params);
  domain.set_box(state.box);
  domain.set_positions(state.positions);
  // One plan, so that all kernels are built at once.
  Plan plan;
  std::vector<std::unique_ptr<ForceTerm>> terms;
  std::vector<Buffer<Float4>> forces;
  for (const auto& pair : pairs) {
    for (const MeshSettings& settings : pair) {
      terms.push_back(make_pme(domain, system, params, settings, state.box));
      forces.push_back(device.allocate<Float4>(domain.slot_count()));
      const ForceSums sums(domain, forces.back());
      terms.back()->add_tasks(plan, {}, sums.target());
      sums.collect(plan);
    }
  }
  device.run(std::move(plan));

  std::vector<double> differences;
  for (std::size_t first = 0; first < forces.size(); first += 2) {
    const std::vector<Float4> a = device.read(forces[first]);
    const std::vector<Float4> b = device.read(forces[first + 1]);
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
      const Vec3 difference = {a[i].x - b[i].x, a[i].y - b[i].y, a[i].z - b[i].z};
      squares += dot(difference, difference);
    }
    differences.push_back(std::sqrt(squares / domain.owned_count()));
  }
  return differences;
}

/// The same splitting on a mesh that is far more accurate than either of the two.
MeshSettings refined(const MeshSettings& settings, const MeshSettings& input) {
  MeshSettings finer{settings.splitting, input.grid, std::max(input.order + 2, settings.order + 1)};
  for (int axis = 0; axis < 3; ++axis) {
    const double needed =
        std::max<double>(finer.order, settings.splitting.is_gaussian() ? 0 : 1.3 * settings.grid[axis]);
    if (needed > finer.grid[axis])
      finer.grid[axis] = fast_size(std::min<double>(needed, max_grid_points_along_axis), axis);
  }
  return finer;
}

/// LJ-PME needs the input's grid, and the energies of groups would change with the splitting. Inputs with high orders
/// ask for more than a short polynomial gives in single precision. A deforming box would outgrow a coarse grid.
bool may_choose(const System& system, const RunParams& params) {
  bool has_charges = false;
  system.for_each_atom([&](const Atom& atom, AtomId) { has_charges = has_charges || atom.a.charge != 0; });
  const NonbondedParams& nonbonded = params.nonbonded;
  return has_charges && nonbonded.coulomb == CoulombKind::ewald && nonbonded.epsilon_r != 0 && !nonbonded.lj_pme &&
         system.groups(GroupKind::energy).count() <= 1 + params.walls.count && params.pme.order <= 6 &&
         !params.deformation;
}

}  // namespace

MeshChoice choose_mesh(Device& device, const System& system, const RunParams& params, const State& state,
                       bool may_shorten, double error_share) {
  const MeshSettings input = input_mesh(params);
  if (!may_choose(system, params)) return {input};
  const MeshSearch search(system, params, state.box, may_shorten, device.is_cpu());
  const ErrorModel& model = search.model();
  const double share = params.free_energy && has_perturbed_atoms(system) ? free_energy_share : 1;
  double allowed_estimate = estimate_margin * std::min(share * model.force_error(input), largest_error);
  double input_error = 0;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const std::optional<MeshSettings> proposal = search.cheapest(allowed_estimate);
    if (!proposal) break;
    std::vector<std::array<MeshSettings, 2>> pairs = {{*proposal, refined(*proposal, input)}};
    if (attempt == 0) pairs.push_back({input, refined(input, input)});
    const std::vector<double> differences = measure_differences(device, system, params, state, pairs);
    // What the finer mesh misses too, such as the pairs beyond the cut-off, is left to the estimate.
    const auto error_of = [&](int pair) { return std::hypot(differences[pair], model.force_error(pairs[pair][1])); };
    if (attempt == 0) input_error = error_of(1);
    const double error = error_of(0);
    const double allowed = error_share * std::min(share * input_error, largest_error);
    if (error <= measured_margin * allowed) return {*proposal, error, input_error};
    if (!std::isfinite(error / input_error)) break;
    allowed_estimate = calibrated_margin * model.force_error(*proposal) * allowed / error;
  }
  return {input};
}

}  // namespace octomd
