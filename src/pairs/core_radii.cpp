#include "pairs/core_radii.h"

#include <algorithm>
#include <cmath>

#include "model/perturbation.h"
#include "pairs/layout.h"

namespace octomd {
namespace {

/// Where the energy has risen to 1 kJ/mol. Unlike sigma, that exists without dispersion and is small for weak terms.
double contact_distance(const LennardJones& lj) {
  if (lj.c12 <= 0) return 0;
  return std::pow((lj.c6 + std::sqrt(lj.c6 * lj.c6 + 4 * lj.c12)) / (2 * lj.c12), -1.0 / 6);
}

std::vector<double> radii_of_types(const System& system, const AtomKinds& kinds) {
  const int types = kinds.type_count();
  std::vector<double> own(types);
  for (int i = 0; i < types; ++i) own[i] = contact_distance(kinds.lj(system, i, i)) / 2;
  // A pair that follows no combination rule shares out its excess.
  std::vector<double> radii = own;
  for (int i = 0; i < types; ++i) {
    for (int j = 0; j < i; ++j) {
      const double excess = contact_distance(kinds.lj(system, i, j)) - own[i] - own[j];
      for (const int type : {i, j}) radii[type] = std::max(radii[type], own[type] + excess / 2);
    }
  }
  return radii;
}

}  // namespace

std::vector<float> core_radii(const System& system, const AtomKinds& kinds, double cutoff) {
  const std::vector<double> of_type = radii_of_types(system, kinds);
  std::vector<float> radii;
  system.for_each_atom([&](const Atom& atom, AtomId id) {
    const int type = kinds.of_atom[id] & ((1 << kind_type_bits) - 1);
    const bool is_charged = atom.a.charge != 0 && !is_perturbed(atom);
    const double radius = std::max(of_type[type], is_charged ? bare_core_radius : 0);
    radii.push_back(type == 0 && !is_charged ? -1.0F : static_cast<float>(std::min(radius, cutoff / 2)));
  });
  return radii;
}

}  // namespace octomd
