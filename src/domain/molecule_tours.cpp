#include "domain/molecule_tours.h"

#include <ranges>
#include <utility>

namespace octomd {

void append_tour(std::vector<Int2>& tours, const std::vector<MoleculeLink>& links, int atom_count, AtomId first_atom) {
  std::vector<int> below(atom_count), next(atom_count, -1);
  for (const auto& link : std::views::reverse(links)) below[link.anchor] += below[link.atom] + 2;
  auto free = static_cast<int>(tours.size());
  tours.resize(tours.size() + 2 * links.size());
  for (const auto& [atom, anchor] : links) {
    if (next[anchor] < 0) next[anchor] = std::exchange(free, free + below[anchor]);
    const int down = std::exchange(next[anchor], next[anchor] + below[atom] + 2);
    tours[down] = {first_atom + anchor, first_atom + atom};
    tours[down + below[atom] + 1] = {first_atom + anchor, ~(first_atom + atom)};
    next[atom] = down + 1;
  }
}

void find_images(Plan& plan, const Domain& domain, const Buffer<Int2>& tours, const Buffer<Int2>& ranges,
                 const Buffer<int>& slot_of_atom, const Buffer<Int2>& images) {
  Device& device = domain.device();
  Kernel& kernel = device.kernel({.file = "domain/molecule_tours.kernel",
                                  .name = "find_images",
                                  .group_size = device.properties().group_size(256)});
  plan.launch(kernel, static_cast<int>(ranges.size()), reads(tours), reads(ranges), reads(domain.positions),
              reads(slot_of_atom), reads(domain.box), writes(images));
}

}  // namespace octomd
