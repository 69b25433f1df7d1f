#include "forces/pme/pme.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "forces/pme/dipole_correction.h"
#include "forces/pme/dispersion_strengths.h"
#include "forces/pme/mesh.h"

namespace octomd {
namespace {

constexpr double debye_per_e_nm = 48.03204712570263;
constexpr int min_order = 3;
constexpr int max_order = max_window_order;
/// The kernels index with 32 bits.
constexpr double max_points = 1e9;

template <typename Value>
std::vector<float> for_all_atoms(const System& system, Value value) {
  std::vector<float> values;
  system.for_each_atom([&](const Atom& atom, AtomId) { values.push_back(static_cast<float>(value(atom))); });
  return values;
}

double largest_size(const std::vector<float>& values) {
  float largest = 0;
  for (const float value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

class Pme : public ForceTerm {
 public:
  Pme(Domain& domain, const System& system, const RunParams& params, const MeshSettings& settings, const Box& box)
      : domain_(&domain), box_(box) {
    const MeshSpec spec{.grid = settings.grid,
                        .order = settings.order,
                        .taper = settings.taper,
                        .least_squares = !settings.splitting.is_gaussian(),
                        .periodic_z = params.periodic_z,
                        .z_stretch = z_stretch(params)};
    if (params.nonbonded.coulomb == CoulombKind::ewald) add_coulomb(system, params, spec, settings.splitting);
    if (params.nonbonded.lj_pme) add_dispersion(system, params, spec);
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    plan.set_priority(Priority::urgent);
    for (const auto& [mesh, pass] : passes_) {
      if (pass.matters_at(step)) mesh->add_tasks(plan, step, pass, forces);
    }
    for (const DipoleCorrection& correction : dipole_corrections_) correction.add_tasks(plan, step, forces);
    plan.set_priority(Priority::normal);
  }

  const MeshPotential* potential() const override {
    return passes_.size() == 1 ? passes_[0].mesh->potential() : nullptr;
  }

  /// Once lambda has changed, it may well change again, so no pass is left out from then on.
  bool follow_parameters(const RunParams& params) override {
    if (lambda_ramp(params, LambdaKind::coulomb).start == first_lambda_) return false;
    bool had_all = true;
    for (auto& [mesh, pass] : passes_) had_all = std::exchange(pass.has_weight, true) && had_all;
    for (DipoleCorrection& correction : dipole_corrections_) correction.give_weight();
    return !had_all;
  }

  void follow_layout() override {
    const Mesh* done = nullptr;
    for (const auto& [mesh, pass] : passes_) {
      if (std::exchange(done, mesh.get()) != mesh.get()) mesh->follow_layout();
    }
  }

  void observe(Record record, std::vector<Observable>& observables) const override {
    for (int axis = 0; axis < 3 && dipole_entry_ >= 0; ++axis) {
      observables.push_back({text("Mu-{}", "XYZ"[axis]), "D", record[dipole_entry_ + axis] * debye_per_e_nm});
    }
  }

 private:
  std::shared_ptr<Mesh> make_mesh(const MeshSpec& spec) const {
    return domain_->device().is_cpu() ? make_native_mesh(*domain_, spec) : make_tiled_mesh(*domain_, spec, box_);
  }

  /// With perturbed charges, the energy is (1 - lambda) times that of state A plus lambda times that of state B.
  void add_coulomb(const System& system, const RunParams& params, MeshSpec spec, const Splitting& splitting) {
    const std::vector<float> a = for_all_atoms(system, [](const Atom& atom) { return atom.a.charge; });
    const std::vector<float> b = for_all_atoms(system, [](const Atom& atom) { return atom.b.charge; });
    spec.green = coulomb_green_function(splitting);
    spec.own_strengths = params.free_energy && has_perturbed_atoms(system);
    spec.perturbed = spec.own_strengths && a != b;

    if (has_dipole_correction(params)) dipole_entry_ = domain_->ledger.reserve(3);

    const auto add_state = [&](const std::vector<float>& charges, Pass pass) {
      const double epsilon_r = params.nonbonded.epsilon_r;
      if (spec.own_strengths) pass.strengths = domain_->device().upload(charges);
      pass.largest = largest_size(charges);
      pass.coupling = epsilon_r == 0 ? 0 : units::coulomb / epsilon_r;
      pass.energy_entry = domain_->ledger.entry(EnergyTerm::coulomb_mesh);
      // With a mesh each, the two states overlap.
      passes_.push_back({make_mesh(spec), pass});
      if (has_dipole_correction(params))
        dipole_corrections_.emplace_back(*domain_, system, params, charges, pass, dipole_entry_);
    };
    if (!spec.perturbed) {
      add_state(a, {});
      return;
    }
    const LambdaRamp lambda = lambda_ramp(params, LambdaKind::coulomb);
    const auto stays_at = [&](double end) {
      return lambda.per_step == 0 && lambda.start == end && !params.free_energy->moves;
    };
    const int slope_entry = domain_->ledger.lambda_slope(LambdaKind::coulomb);
    add_state(a, {.weight_slope = -1, .has_weight = !stays_at(1), .slope_entry = slope_entry});
    add_state(b, {.weight_slope = 1, .has_weight = !stays_at(0), .slope_entry = slope_entry});
    first_lambda_ = lambda.start;
  }

  void add_dispersion(const System& system, const RunParams& params, MeshSpec spec) {
    spec.green = dispersion_green_function(dispersion_beta(params.nonbonded.lj_cutoff, params.pme.lj_tolerance));
    spec.own_strengths = true;
    system.for_each_atom([&](const Atom& atom, AtomId) {
      spec.perturbed = spec.perturbed || (params.free_energy && atom.a.lj_type != atom.b.lj_type);
    });
    const std::shared_ptr<Mesh> mesh = make_mesh(spec);
    const auto add_state = [&](AtomState Atom::*state, Pass pass) {
      pass.lambda_kind = lambda_of_lj;
      pass.energy_entry = domain_->ledger.entry(EnergyTerm::lj_mesh);
      for (const DispersionProduct& product : dispersion_products(system, params.nonbonded.lj_pme.value())) {
        const auto strengths =
            for_all_atoms(system, [&](const Atom& atom) { return product.strength_of_type[(atom.*state).lj_type]; });
        pass.strengths = domain_->device().upload(strengths);
        pass.largest = largest_size(strengths);
        pass.coupling = -product.weight;
        passes_.push_back({mesh, pass});
      }
    };
    if (!spec.perturbed) return add_state(&Atom::a, {});
    const int slope_entry = domain_->ledger.lambda_slope(LambdaKind::lj);
    add_state(&Atom::a, {.weight_slope = -1, .slope_entry = slope_entry});
    add_state(&Atom::b, {.weight_slope = 1, .slope_entry = slope_entry});
  }

  struct MeshPass {
    std::shared_ptr<Mesh> mesh;
    Pass pass;
  };

  Domain* domain_;
  Box box_;
  std::vector<MeshPass> passes_;
  std::vector<DipoleCorrection> dipole_corrections_;
  int dipole_entry_ = -1;
  double first_lambda_ = 0;
};

}  // namespace

std::vector<std::string> unsupported_pme(const System& /*system*/, const RunParams& params) {
  if (params.nonbonded.coulomb != CoulombKind::ewald && !params.nonbonded.lj_pme) return {};
  const PmeParams& pme = params.pme;
  const auto [nx, ny, nz] = pme.grid;
  std::vector<std::string> names;
  if (pme.order < min_order || pme.order > max_order) {
    names.push_back(text("pme-order = {} (it must be from {} to {})", pme.order, min_order, max_order));
  }
  if (std::min({nx, ny, nz}) < pme.order || std::max({nx, ny, nz}) > max_grid_points_along_axis ||
      1.0 * nx * ny * nz > max_points) {
    names.push_back(text(
        "a PME grid of {}x{}x{} (fourier-nx, -ny and -nz must be from pme-order to {}, and their product at most {:g})",
        nx, ny, nz, max_grid_points_along_axis, max_points));
  }
  if (!params.periodic_z && params.walls.count != 2) names.emplace_back("PME with pbc = xy and nwall other than 2");
  return names;
}

std::unique_ptr<ForceTerm> make_pme(Domain& domain, const System& system, const RunParams& params,
                                    const MeshSettings& settings, const Box& box) {
  return std::make_unique<Pme>(domain, system, params, settings, box);
}

}  // namespace octomd
