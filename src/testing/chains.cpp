#include "testing/chains.h"

#include "testing/fluids.h"

namespace octomd::testing {

TprFile make_chain(int links, double length, double box) {
  TprFile input = make_molecule({.cells = {links + 1, 1, 1}, .spacing = length / links, .box = {box, box, box}});
  System& system = input.system;
  system.lj_type_count = 2;
  system.lj_table.resize(4);
  system.interaction_params = {{{length / links, 1e5}, {length / links, 1e5}}};
  MoleculeType& type = system.molecule_types[0];
  for (int k = 0; k < links; ++k) {
    type.interactions.push_back({InteractionKind::bond, 0, {k, k + 1, -1, -1, -1}});
    if (k > 0) type.atoms[k].a.lj_type = type.atoms[k].b.lj_type = 1;
  }
  type.atoms.front().a.charge = type.atoms.front().b.charge = 1;
  type.atoms.back().a.charge = type.atoms.back().b.charge = -1;
  input.params.nonbonded.coulomb = CoulombKind::ewald;
  input.params.pme.grid = {32, 32, 32};
  return input;
}

}  // namespace octomd::testing
