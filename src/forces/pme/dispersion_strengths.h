#pragma once

#include <vector>

#include "model/run_params.h"
#include "model/system.h"

namespace octomd {

/// One product in the C6 that LJ-PME puts on its mesh: `weight` times the strengths of the two atoms' LJ types.
struct DispersionProduct {
  double weight = 1;
  std::vector<double> strength_of_type;
};

/// The mesh's C6 as a sum of products, each of which takes a pass over the mesh: one for the geometric rule, and seven
/// for Lorentz-Berthelot.
std::vector<DispersionProduct> dispersion_products(const System& system, LjGridRule rule);

/// The mesh's C6 for each pair of LJ types, laid out as System::lj_table.
std::vector<double> mesh_c6_table(const System& system, LjGridRule rule);

}  // namespace octomd
