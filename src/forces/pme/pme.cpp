#include "forces/pme/pme.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/text.h"
#include "base/units.h"
#include "forces/pme/dispersion_strengths.h"
#include "forces/pme/particle_mesh.h"

namespace octomd {
namespace {

constexpr int min_order = 3;
constexpr int max_order = 12;
/// The kernels index with 32 bits.
constexpr double max_points = 1e9;

/// A mesh, and the passes over it whose sum is one term of the energy.
struct MeshTerm {
  ParticleMesh mesh;
  std::vector<MeshSources> passes;
  int energy_entry = 0;
};

MeshSources charges_of(const System& system, const RunParams& params) {
  const double epsilon_r = params.nonbonded.epsilon_r;
  MeshSources sources{.coupling = epsilon_r == 0 ? 0 : units::coulomb / epsilon_r};
  system.for_each_atom(
      [&](const Atom& atom, AtomId) { sources.largest = std::max(sources.largest, std::abs(atom.a.charge)); });
  return sources;
}

std::vector<MeshSources> dispersion_passes(Device& device, const System& system, LjGridRule rule) {
  std::vector<MeshSources> passes;
  for (const DispersionProduct& product : dispersion_products(system, rule)) {
    std::vector<float> strengths;
    double largest = 0;
    system.for_each_atom([&](const Atom& atom, AtomId) {
      strengths.push_back(static_cast<float>(product.strength_of_type[atom.a.lj_type]));
      largest = std::max<double>(largest, std::abs(strengths.back()));
    });
    passes.push_back({device.upload(strengths), largest, -product.weight});
  }
  return passes;
}

class Pme : public ForceTerm {
 public:
  Pme(Domain& domain, const System& system, const RunParams& params, const MeshSettings& settings, const Box& box) {
    const NonbondedParams& nonbonded = params.nonbonded;
    MeshSpec spec{.grid = settings.grid,
                  .order = settings.order,
                  .least_squares = !settings.splitting.is_gaussian(),
                  .periodic_z = params.periodic_z,
                  .z_stretch = z_stretch(params)};
    if (nonbonded.coulomb == CoulombKind::ewald) {
      spec.green = coulomb_green_function(settings.splitting);
      terms_.push_back(
          {{domain, spec, box}, {charges_of(system, params)}, domain.ledger.entry(EnergyTerm::coulomb_mesh)});
    }
    if (nonbonded.lj_pme) {
      spec.green = dispersion_green_function(dispersion_beta(nonbonded.lj_cutoff, params.pme.lj_tolerance));
      terms_.push_back({{domain, spec, box},
                        dispersion_passes(domain.device(), system, *nonbonded.lj_pme),
                        domain.ledger.entry(EnergyTerm::lj_mesh)});
    }
  }

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& forces) const override {
    plan.set_priority(Priority::urgent);
    for (const MeshTerm& term : terms_) {
      const MeshSums sums{.virial = step.virial || step.energy, .energy_entry = step.energy ? term.energy_entry : -1};
      for (const MeshSources& sources : term.passes) term.mesh.add_tasks(plan, sources, sums, forces);
    }
    plan.set_priority(Priority::normal);
  }

 private:
  std::vector<MeshTerm> terms_;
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
  if (pme.slab_correction) names.emplace_back("ewald-geometry = 3dc");
  if (pme.epsilon_surface != 0) names.emplace_back("epsilon-surface");
  return names;
}

std::unique_ptr<ForceTerm> make_pme(Domain& domain, const System& system, const RunParams& params,
                                    const MeshSettings& settings, const Box& box) {
  return std::make_unique<Pme>(domain, system, params, settings, box);
}

}  // namespace octomd
