#pragma once

#include <optional>

#include "device/device.h"
#include "model/run_params.h"
#include "pairs/atom_kinds.h"
#include "physics/splitting.h"

namespace octomd {

/// The numbers that a pair kernel computes with. It takes lengths in `unit`, and gives forces in kJ/mol/nm.
struct PairCoefficients {
  double unit = 1;  ///< In nm.
  KernelOptions options;
  Buffer<Float2> lj_table;  ///< 6 c6 and 12 c12, for each pair of types.
  double largest_c12 = 0;
};

PairCoefficients coefficients_in_nm(Device& device, const System& system, const RunParams& params,
                                    const Splitting& splitting, const AtomKinds& kinds);

/// In units of the Coulomb cut-off, at which they make that force exactly 0 in single precision. They serve only for
/// forces. There are none unless the splitting's force ends at 0.
std::optional<PairCoefficients> coefficients_for_clamping(Device& device, const System& system, const RunParams& params,
                                                          const Splitting& splitting, const AtomKinds& kinds);

}  // namespace octomd
