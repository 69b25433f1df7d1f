#pragma once

#include <memory>
#include <string>
#include <vector>

#include "domain/domain.h"
#include "forces/force_term.h"
#include "forces/pme/mesh_settings.h"
#include "model/system.h"

namespace octomd {

/// Names each setting of the mesh that cannot be run.
std::vector<std::string> unsupported_pme(const System& system, const RunParams& params);

/// The smooth part of the Ewald sums, by smooth particle-mesh Ewald (Essmann et al., J. Chem. Phys. 103, 8577), with
/// the terms for a net charge and a slab. It includes each atom's interaction with itself and with its excluded
/// partners, which the pair kernel takes away. `box` only sizes the kernels: they follow Domain::box.
std::unique_ptr<ForceTerm> make_pme(Domain& domain, const System& system, const RunParams& params,
                                    const MeshSettings& settings, const Box& box);

}  // namespace octomd
