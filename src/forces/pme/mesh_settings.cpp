#include "forces/pme/mesh_settings.h"

namespace octomd {

MeshSettings input_mesh(const RunParams& params) {
  return {gaussian_splitting(params.nonbonded.coulomb_cutoff, params.pme.tolerance), params.pme.grid, params.pme.order};
}

}  // namespace octomd
