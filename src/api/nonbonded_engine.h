#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "api/settings.h"
#include "engine/evaluator.h"

namespace octomd {

/// Atoms with nothing but charges, Lennard-Jones parameters and exclusions.
struct NonbondedAtoms {
  std::span<const double> charges;
  std::span<const std::int32_t> lj_types;
  int lj_type_count = 0;
  std::span<const double> c6, c12;
  std::span<const std::int32_t> exclusions;  ///< In pairs.
};

class NonbondedEngine {
 public:
  NonbondedEngine(const NonbondedAtoms& atoms, const Box& box, Settings settings);

  /// The frame has forces, energies and the virial.
  Frame compute(std::vector<Vec3f> positions, const Box& box);

 private:
  System system_;
  RunParams params_;
  std::unique_ptr<Device> device_;
  std::unique_ptr<Evaluator> evaluator_;  ///< Its search grid is sized by the first positions.
};

}  // namespace octomd
