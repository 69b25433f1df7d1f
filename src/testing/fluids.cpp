#include "testing/fluids.h"

#include <cmath>

#include "base/units.h"
#include "testing/random.h"

namespace octomd::testing {

TprFile make_fluid(const Fluid& fluid) {
  const auto [nx, ny, nz] = fluid.cells;
  const int atoms = nx * ny * nz;
  const AtomState atom{.mass = fluid.mass};
  const double sigma6 = std::pow(fluid.sigma, 6);
  TprFile input;
  input.system = {.molecule_types = {{.atoms = {{.a = atom, .b = atom, .name = "X"}},
                                      .residues = {{"FLU", 1}},
                                      .exclusions = {{}}}},
                  .blocks = {{0, atoms}},
                  .lj_type_count = 1,
                  .lj_table = {{4 * fluid.epsilon * sigma6, 4 * fluid.epsilon * sigma6 * sigma6}}};
  input.system.group_sets[static_cast<int>(GroupKind::temperature)].names = {"System"};
  input.params.time_step = fluid.time_step;
  input.params.nonbonded = {.coulomb = CoulombKind::cutoff, .coulomb_cutoff = fluid.cutoff, .lj_cutoff = fluid.cutoff};
  input.params.pair_list.radius = fluid.cutoff;
  input.params.thermostat.groups = {{.degrees_of_freedom = 3.0 * atoms, .temperature = fluid.temperature, .tau = 1}};

  input.state.box = {{{fluid.box.x, 0, 0}, {0, fluid.box.y, 0}, {0, 0, fluid.box.z}}};
  Random random(1);
  const double greatest_speed = std::sqrt(3 * units::boltzmann * fluid.temperature / fluid.mass);
  for (int k = 0; k < atoms; ++k) {
    const Vector3<int> cell{k % nx, k / nx % ny, k / nx / ny};
    input.state.positions.push_back(narrow(Vec3{cell.x + 0.5, cell.y + 0.5, cell.z + 0.5} * fluid.spacing));
    input.state.velocities.push_back(narrow(random.in_cube(1) * greatest_speed));
  }
  return input;
}

TprFile make_molecule(const Fluid& fluid) {
  TprFile input = make_fluid(fluid);
  const int atoms = input.system.atom_count();
  MoleculeType& type = input.system.molecule_types[0];
  type.atoms.resize(atoms, Atom(type.atoms[0]));
  type.exclusions.resize(atoms);
  for (int i = 0; i < atoms; ++i) {
    for (int j = 0; j < atoms; ++j) {
      if (j != i) type.exclusions[i].push_back(j);
    }
  }
  input.system.blocks = {{0, 1}};
  return input;
}

}  // namespace octomd::testing
