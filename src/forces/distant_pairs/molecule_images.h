#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/distant_pairs/long_molecules.h"
#include "forces/force_term.h"

namespace octomd {

/// A term with no force, which must come before those that read Domain::images. It keeps that up to date, and reports
/// trouble_exclusion_stretched if a pair that should be close is not. `molecules` must outlive it.
std::unique_ptr<ForceTerm> make_molecule_images(Domain& domain, const System& system, const LongMolecules& molecules);

}  // namespace octomd
