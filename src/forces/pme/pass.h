#pragma once

#include "device/buffer.h"
#include "domain/controls.h"
#include "domain/step.h"

namespace octomd {

#include "forces/pme/pass.inc"

/// One set of sources for a mesh. Two atoms have the energy `coupling` times their strengths times the potential.
struct Pass {
  Buffer<float> strengths;  ///< By AtomId. Without it, they are the charges in Domain::positions.
  double largest = 0;       ///< No strength is larger in size.
  double coupling = 0;
  double weight_slope = 0;  ///< As in PassShare.
  int lambda_kind = lambda_of_charges;
  bool has_weight = true;  ///< False for the other end state of a run that is at one.
  int energy_entry = -1, slope_entry = -1;

  bool matters_at(Step step) const { return largest > 0 && coupling != 0 && (has_weight || step.energy); }

  PassShare share_at(Step step) const {
    return {step.offset, step.energy ? energy_entry : -1, step.energy ? slope_entry : -1, lambda_kind,
            static_cast<float>(weight_slope)};
  }
};

}  // namespace octomd
