#include "testing/systems.h"

#include <algorithm>
#include <cmath>

#include "testing/random.h"

namespace octomd::testing {
namespace {

/// Each atom excludes the `reach` atoms on either side of it.
MoleculeType chain(int length, int reach, int lj_types, Random& random) {
  MoleculeType type{.name = "chain", .residues = {{"CHN", 1}}};
  for (int i = 0; i < length; ++i) {
    const AtomState atom{12, random.uniform(-0.5, 0.5), i % 3 == 0 ? 1 + i / 3 % (lj_types - 1) : 0};
    type.atoms.push_back({.a = atom, .b = atom, .name = "C"});
    auto& excluded = type.exclusions.emplace_back();
    for (int j = std::max(0, i - reach); j < std::min(length, i + reach + 1); ++j) {
      if (j != i) excluded.push_back(j);
    }
  }
  return type;
}

/// Points of a shaken lattice, in an order in which neighbours are near each other.
std::vector<Vec3f> shaken_lattice(const Box& box, double density, double filled, Random& random) {
  const auto cells = [&](double length) { return std::max(1, static_cast<int>(length * std::cbrt(density))); };
  const int nx = cells(box[0].x);
  const int ny = cells(box[1].y);
  const int nz = cells(box[2].z * filled);
  std::vector<Vec3f> points;
  for (int k = 0; k < nx * ny * nz; ++k) {
    const int row = k / nx;
    const int layer = row / ny;
    const Vec3 cell = Vec3{1.0 * (k % nx), 1.0 * (row % ny), 1.0 * layer} + random.in_cube(0.2);
    const double image = k % 7 == 0 ? std::round(random.uniform(-1.5, 1.5)) : 0;
    points.push_back(
        narrow(box[0] * (cell.x / nx + image) + box[1] * (cell.y / ny - image) + box[2] * (cell.z / nz * filled)));
  }
  return points;
}

}  // namespace

Configuration random_liquid(const Box& box, double density, double filled, unsigned seed, int lj_types) {
  Random random(seed);
  Configuration liquid;
  liquid.state.box = box;
  liquid.state.positions = shaken_lattice(box, density, filled, random);
  const int atoms = static_cast<int>(liquid.state.positions.size());

  System& system = liquid.system;
  const int triples = atoms / 4;
  system.molecule_types = {chain(atoms - 3 * triples, 40, lj_types, random), chain(3, 2, lj_types, random)};
  system.blocks = {{0, 1}, {1, triples}};
  system.lj_type_count = lj_types;
  system.lj_table.resize(static_cast<std::size_t>(lj_types) * lj_types);
  for (int i = 1; i < lj_types; ++i) {
    for (int j = 1; j <= i; ++j) {
      const LennardJones lj{random.uniform(1e-3, 3e-3), random.uniform(1e-8, 3e-8)};
      system.lj_table[i * lj_types + j] = system.lj_table[j * lj_types + i] = lj;
    }
  }
  Groups& groups = system.group_sets[static_cast<int>(GroupKind::energy)];
  groups.names = {"A", "B"};
  for (int atom = 0; atom < atoms; ++atom) groups.of_atom.push_back(atom % 5 == 0 ? 1 : 0);
  return liquid;
}

}  // namespace octomd::testing
