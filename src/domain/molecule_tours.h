#pragma once

#include <vector>

#include "domain/domain.h"
#include "model/molecule_links.h"

namespace octomd {

/// Appends a molecule's links in the order of a walk that goes down each and later back up it. A link has its anchor
/// in x, and in y its atom, or ~atom on the way up.
void append_tour(std::vector<Int2>& tours, const std::vector<MoleculeLink>& links, int atom_count, AtomId first_atom);

/// Adds the task that sets the y of each linked atom's entry of `images`, as domain/images.inc describes. Each of
/// `ranges` is the start and the end of some whole tours.
void find_images(Plan& plan, const Domain& domain, const Buffer<Int2>& tours, const Buffer<Int2>& ranges,
                 const Buffer<int>& slot_of_atom, const Buffer<Int2>& images);

}  // namespace octomd
