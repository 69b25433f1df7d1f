#include "testing/reference_pairs.h"

#include <algorithm>

#include "forces/pme/dispersion_strengths.h"
#include "pairs/ewald_fit.h"
#include "pairs/potential.h"

namespace octomd::testing {

void for_each_pair_within(const Configuration& configuration, double radius,
                          const std::function<void(const AtomPair&)>& visit) {
  const State& state = configuration.state;
  const int atoms = configuration.system.atom_count();
  configuration.system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    for (int i = first; i < first + static_cast<int>(type.atoms.size()); ++i) {
      for (int j = i; j < atoms; ++j) {
        const Vec3 near = nearest_image(state.box, widen(state.positions[i]) - widen(state.positions[j]));
        const bool excluded = i == j || std::ranges::binary_search(type.exclusions[i - first], j - first);
        for (int image = 0; image < 27; ++image) {
          const int a = image % 3 - 1;
          const int b = image / 3 % 3 - 1;
          const int c = image / 9 - 1;
          const Vec3 d = near + state.box[0] * a + state.box[1] * b + state.box[2] * c;
          if (dot(d, d) < radius * radius) visit({i, j, d, excluded});
        }
      }
    }
  });
}

PairSums reference_pairs(const Configuration& configuration, const RunParams& params, const Splitting& splitting) {
  const System& system = configuration.system;
  const NonbondedParams& nonbonded = params.nonbonded;
  const exact::PairPotential potential = make_pair_potential(params, splitting);
  const Groups& groups = system.groups(GroupKind::energy);
  const auto mesh_c6 = mesh_c6_table(system, nonbonded.lj_pme.value_or(LjGridRule::geometric));
  std::vector<AtomState> atoms;
  system.for_each_atom([&](const Atom& atom, AtomId) { atoms.push_back(atom.a); });

  PairSums sums{std::vector<Vec3>(atoms.size())};
  for_each_pair_within(configuration, nonbonded.coulomb_cutoff, [&](const AtomPair& pair) {
    const double r2 = dot(pair.separation, pair.separation);
    const double included = pair.excluded ? 0 : 1;
    const double inv_r = pair.excluded ? 0 : 1 / std::sqrt(r2);
    exact::PairTerm coulomb = exact::cut_coulomb(&potential, r2, inv_r, included);
    if (potential.gaussian != 0) coulomb.force = inv_r * inv_r * inv_r + gaussian_force(splitting.beta, r2);

    if (r2 >= std::pow(coulomb_cutoff(nonbonded, splitting), 2))
      coulomb = {(included - 1) / std::sqrt(r2), (included - 1) / std::pow(r2, 1.5)};

    const int type_i = atoms[pair.i].lj_type;
    const int type_j = atoms[pair.j].lj_type;
    exact::PairTerm lj{};
    if (r2 < nonbonded.lj_cutoff * nonbonded.lj_cutoff) {
      const LennardJones c = system.lj(type_i, type_j);
      if (!pair.excluded) lj = exact::cut_lennard_jones(&potential, r2, inv_r, 6 * c.c6, 12 * c.c12);
      if (nonbonded.lj_pme) {
        const double c6 = mesh_c6[type_i * system.lj_type_count + type_j];
        const exact::PairTerm mesh = exact::lj_mesh_correction(&potential, r2, included);
        lj = {lj.energy + c6 * mesh.energy, lj.force + c6 * mesh.force};
      }
    }

    const double charges = coulomb_constant(nonbonded) * atoms[pair.i].charge * atoms[pair.j].charge;
    const double weight = pair.i == pair.j ? 0.5 : 1;
    sums.coulomb += weight * charges * coulomb.energy;
    sums.lj += weight * lj.energy;
    if (groups.of(pair.i) != groups.of(pair.j)) {
      sums.coulomb_between_groups += charges * coulomb.energy;
      sums.lj_between_groups += lj.energy;
    }
    const Vec3 force = pair.separation * (charges * coulomb.force + lj.force);
    sums.forces[pair.i] += force;
    sums.forces[pair.j] -= force;
    for (int axis = 0; axis < 3; ++axis) sums.virial[axis] -= force * (pair.separation[axis] / 2);
  });
  return sums;
}

}  // namespace octomd::testing
