#include "forces/dispersion_correction/dispersion_correction.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "base/units.h"
#include "forces/pme/dispersion_strengths.h"
#include "model/perturbation.h"
#include "pairs/cut_potentials.h"

namespace octomd {
namespace {

#include "forces/dispersion_correction/layout.inc"

/// The mean over the pairs that are not excluded. With LJ-PME, only what the mesh gets wrong is left of c6.
LennardJones mean_parameters(const System& system, const NonbondedParams& params, AtomState Atom::*state) {
  const std::vector<double> mesh_c6 =
      params.lj_pme ? mesh_c6_table(system, *params.lj_pme) : std::vector<double>(system.lj_table.size());
  LennardJones sum;
  double pair_count = 0;
  const auto add_pairs = [&](int type_i, int type_j, double count) {
    if (count == 0) return;
    const LennardJones& lj = system.lj(type_i, type_j);
    sum.c6 += count * (lj.c6 - mesh_c6[type_i * system.lj_type_count + type_j]);
    sum.c12 += count * lj.c12;
    pair_count += count;
  };

  std::vector<double> copies(system.molecule_types.size()), atom_counts(system.lj_type_count);
  for (const MoleculeBlock& block : system.blocks) copies[block.type] += block.count;
  for (std::size_t type = 0; type < copies.size(); ++type) {
    const MoleculeType& molecule = system.molecule_types[type];
    for (int i = 0; i < std::ssize(molecule.atoms); ++i) {
      const int lj_type = (molecule.atoms[i].*state).lj_type;
      atom_counts[lj_type] += copies[type];
      for (const int j : molecule.exclusions[i]) {
        if (j > i) add_pairs(lj_type, (molecule.atoms[j].*state).lj_type, -copies[type]);
      }
    }
  }
  for (int i = 0; i < system.lj_type_count; ++i) {
    add_pairs(i, i, atom_counts[i] * (atom_counts[i] - 1) / 2);
    for (int j = 0; j < i; ++j) add_pairs(i, j, atom_counts[i] * atom_counts[j]);
  }
  return pair_count > 0 ? LennardJones{sum.c6 / pair_count, sum.c12 / pair_count} : LennardJones{};
}

/// The true potential of the mean pair, less the one that is computed.
struct Shortfall {
  double at_contact = 0;  ///< It is constant up to the switch radius.
  double inside = 0;      ///< Its integral over the cut-off sphere.
  double outside = 0;     ///< Its integral over the rest of space.
};

Shortfall shortfall(const RunParams& params, LennardJones lj) {
  RunParams without_mesh{.nonbonded = params.nonbonded};
  without_mesh.nonbonded.lj_pme.reset();
  without_mesh.nonbonded.coulomb = CoulombKind::cutoff;
  const CutPotentials potentials(without_mesh, {});
  const auto difference = [&](double r) {
    return lj.c12 * (std::pow(r, -12) - potentials.repulsion(r).energy) -
           lj.c6 * (std::pow(r, -6) + potentials.dispersion(r).energy);
  };
  const LjModifier modifier = params.nonbonded.lj_modifier;
  const bool is_switched = modifier == LjModifier::force_switch || modifier == LjModifier::potential_switch;
  const double cutoff = params.nonbonded.lj_cutoff;
  // Nearer in, the difference of the two potentials is lost in rounding.
  const double start = is_switched ? std::max(params.nonbonded.lj_switch, cutoff / 5) : cutoff;

  constexpr int intervals = 200;
  const double step = (cutoff - start) / intervals;
  double inside = difference(start) * std::pow(start, 3) / 3;
  for (int k = 0; k <= intervals; ++k) {
    const double r = start + k * step, simpson_weight = k == 0 || k == intervals ? 1 : 2 + 2 * (k % 2);
    inside += simpson_weight * step / 3 * difference(r) * r * r;
  }
  const double outside = lj.c12 * std::pow(cutoff, -9) / 9 - lj.c6 * std::pow(cutoff, -3) / 3;
  return {difference(start), 4 * std::numbers::pi * inside, 4 * std::numbers::pi * outside};
}

Correction correction_of(const System& system, const RunParams& params, AtomState Atom::*state) {
  using enum DispersionCorrection;
  const DispersionCorrection mode = params.nonbonded.dispersion_correction;
  LennardJones lj = mean_parameters(system, params.nonbonded, state);
  if (mode == energy || mode == energy_and_pressure) lj.c12 = 0;
  const Shortfall missing = shortfall(params, lj);
  const double atoms = system.atom_count();
  const double pairs = atoms * atoms / 2;

  // Without a modifier the energy inside the cut-off is right, but the forces are those of a shifted potential.
  const bool is_modified = params.nonbonded.lj_modifier != LjModifier::none;
  const bool has_virial = mode == energy_and_pressure || mode == all_energy_and_pressure;
  return {
      // The integral over the sphere counts each atom as its own neighbour.
      .constant_energy = is_modified ? -atoms / 2 * missing.at_contact : 0,
      .energy_volume = pairs * (missing.outside + (is_modified ? missing.inside : 0)),
      // By parts, the integral of r dV/dr over all space is -3 times that of V.
      .virial_volume = has_virial ? -pairs * (missing.outside + missing.inside) / 2 : 0,
  };
}

class DispersionCorrectionTerm final : public ForceTerm {
 public:
  DispersionCorrectionTerm(Domain& domain, const System& system, const RunParams& params)
      : domain_(&domain),
        a_(correction_of(system, params, &Atom::a)),
        b_(params.free_energy ? correction_of(system, params, &Atom::b) : a_),
        energy_entry_(domain.ledger.entry(EnergyTerm::dispersion_correction)),
        pressure_entry_(domain.ledger.reserve(1)),
        slope_entry_(domain.ledger.lambda_slope(LambdaKind::lj)) {}

  void add_tasks(Plan& plan, Step step, const Buffer<Float4>& /*forces*/) const override {
    if (!step.energy && !step.virial) return;
    Kernel& kernel = domain_->device().kernel(
        {.file = "forces/dispersion_correction/dispersion_correction.kernel", .name = "correct_dispersion"});
    plan.launch(kernel, 1, reads(domain_->box), a_, b_, reads(domain_->controls), step.offset, energy_entry_,
                pressure_entry_, slope_entry_, adds_to(domain_->ledger.sums()));
  }

  void observe(Record record, std::vector<Observable>& observables) const override {
    observables.push_back({"Pres. DC", "bar", record[pressure_entry_] * units::bar});
  }

 private:
  Domain* domain_;
  Correction a_, b_;
  int energy_entry_, pressure_entry_, slope_entry_;
};

}  // namespace

std::unique_ptr<ForceTerm> make_dispersion_correction(Domain& domain, const System& system, const RunParams& params) {
  if (params.nonbonded.dispersion_correction == DispersionCorrection::none) return nullptr;
  return std::make_unique<DispersionCorrectionTerm>(domain, system, params);
}

}  // namespace octomd
