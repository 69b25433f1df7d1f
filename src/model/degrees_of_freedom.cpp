#include "model/degrees_of_freedom.h"

#include <algorithm>

#include "model/interaction_forms.h"

namespace octomd {
namespace {

/// A constraint takes half from each of its atoms, or all from one if the other has none to give.
void take_constraints(const System& system, std::vector<double>& freedom) {
  const auto take = [&](AtomId atom, double amount) { freedom[atom] = std::max(freedom[atom] - amount, 0.0); };
  system.for_each_interaction([&](const Interaction& interaction) {
    const auto& atoms = interaction.atoms;
    if (interaction.kind == InteractionKind::settle) {
      for (int k = 0; k < 3; ++k) take(atoms[k], 1);
    } else if (is_constraint(interaction.kind)) {
      const bool are_both_free = freedom[atoms[0]] > 0 && freedom[atoms[1]] > 0;
      for (int k = 0; k < 2; ++k) take(atoms[k], are_both_free ? 0.5 : 1);
    }
  });
}

}  // namespace

std::vector<double> degrees_of_freedom(const System& system, const RunParams& params) {
  struct Body {
    std::array<bool, 3> moves{};
    double freedom = 0;
  };
  const Groups& removal = system.groups(GroupKind::com_removal);
  const Groups& baths = system.groups(GroupKind::temperature);
  std::vector<Body> bodies(removal.count() + 1);  // The last has the atoms whose motion stays.
  std::vector<double> freedom(system.atom_count());
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    for (int axis = 0; axis < 3 && !atom.is_virtual_site; ++axis) {
      if (params.frozen_axes[system.groups(GroupKind::freeze).of(id)][axis]) continue;
      ++freedom[id];
      bodies[removal.of(id)].moves[axis] = true;
    }
  });
  take_constraints(system, freedom);
  for (AtomId id = 0; id < std::ssize(freedom); ++id) bodies[removal.of(id)].freedom += freedom[id];

  // Each bath loses the same share of a body's freedom as the body does.
  std::vector<double> kept(bodies.size(), 1);
  for (int group = 0; group < removal.count() && params.com_removal != ComRemoval::none; ++group) {
    const Body& body = bodies[group];
    const auto axes = std::count(body.moves.begin(), body.moves.end() - (params.walls.count > 0 ? 1 : 0), true);
    const double removed = params.com_removal == ComRemoval::angular ? 6 : static_cast<double>(axes);
    kept[group] = body.freedom > removed ? 1 - removed / body.freedom : 0;
  }
  std::vector<double> result(baths.count());
  for (AtomId id = 0; id < std::ssize(freedom); ++id) result[baths.of(id)] += freedom[id] * kept[removal.of(id)];
  return result;
}

}  // namespace octomd
