#pragma once

#include "decomposition/decomposition.h"
#include "dynamics/integrator.h"
#include "engine/force_field.h"

namespace octomd {

/// Keeps the parts of one rank's engine in step with the decomposition. The arguments must outlive it.
class Sharing {
 public:
  /// It deals out the state's atoms.
  Sharing(Domain& domain, ForceField& forces, Integrator& integrator, const System& system, const RunParams& params,
          const State& state, const DecompositionSettings& settings);

  /// Comes before each search. Earlier plans are then void.
  void repartition();

  /// For when a batch has been undone.
  void note_trouble(int trouble);

  /// Completes the first rank's copy with the other ranks' atoms.
  template <typename FrameOrState>
  void collect(FrameOrState& whole) const {
    for (std::vector<Vec3f>* values : {&whole.positions, &whole.velocities}) collect_field(*values);
    if constexpr (requires { whole.forces; }) collect_field(whole.forces);
  }

  Decomposition& decomposition() { return decomposition_; }

 private:
  void collect_field(std::vector<Vec3f>& values) const {
    if (!values.empty()) decomposition_.collect(values);
  }

  Domain* domain_;
  ForceField* forces_;
  Integrator* integrator_;
  Decomposition decomposition_;
  bool follows_trouble_ = false;
};

}  // namespace octomd
