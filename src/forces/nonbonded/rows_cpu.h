#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "device/cpu/work.h"
#include "domain/domain.h"
#include "forces/nonbonded/far_forces.h"
#include "pairs/layout.h"
#include "physics/pair_potential.h"

namespace octomd {

/// What rows.kernel has as options.
struct RowSettings {
  exact::PairPotential potential;
  double coulomb_constant, cutoff, coulomb_cutoff, lj_cutoff;
  int lj_types, energy_groups;
  bool energy, virial;
  /// A launch has a group for each cluster of its range, but walks only this piece of each thread's stretch of them.
  /// So a thread stays among the same atoms from piece to piece.
  int piece, pieces;
  double fade_cutoff = 0;        ///< For exclusion_share, or 0 if excluded pairs count in full.
  std::optional<FarForces> far;  ///< If the list has far entries.
};

/// The CPU's pair_rows. It takes the arguments of the one in rows.kernel.
std::unique_ptr<Kernel> make_cpu_row_kernel(const RowSettings& settings);

}  // namespace octomd
