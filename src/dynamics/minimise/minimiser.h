#pragma once

#include <cstdint>
#include <memory>

#include "dynamics/minimise/landscape.h"

namespace octomd {

enum class StepOutcome : std::uint8_t {
  advanced,  ///< The landscape has a new base.
  rejected,
  stuck,  ///< No move that single precision can make is known to lower the energy.
};

/// A way downhill. It must not outlive its Landscape.
class Minimiser {
 public:
  virtual ~Minimiser() = default;
  /// Takes one step, as GROMACS counts them, from the landscape's base.
  virtual StepOutcome step() = 0;
};

std::unique_ptr<Minimiser> make_minimiser(Landscape& landscape, const Minimisation& params);

}  // namespace octomd
