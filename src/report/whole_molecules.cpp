#include "report/whole_molecules.h"

#include <vector>

#include "model/molecule_links.h"

namespace octomd {

void make_molecules_whole(const System& system, const Box& box, bool periodic_z, std::span<Vec3f> positions) {
  std::vector<std::vector<MoleculeLink>> links_of_type;
  links_of_type.reserve(system.molecule_types.size());
  for (const MoleculeType& type : system.molecule_types) links_of_type.push_back(links_in_order(type));

  system.for_each_molecule([&](const MoleculeType& type, AtomId first) {
    for (const auto [atom, anchor] : links_of_type[&type - system.molecule_types.data()]) {
      Vec3f& position = positions[first + atom];
      Vec3 offset = widen(position) - widen(positions[first + anchor]);
      if (!periodic_z) offset.z = 0;
      position = narrow(widen(position) + (nearest_image(box, offset) - offset));
    }
  });
}

}  // namespace octomd
