#pragma once

#include "domain/domain.h"
#include "forces/pme/grid_solver.h"
#include "forces/pme/mesh_spec.h"

namespace octomd {

/// What the atoms put on a mesh. Two of them have the energy `coupling` times their strengths times the potential.
struct MeshSources {
  Buffer<float> strengths;  ///< By local index. Coulomb's mesh takes the charges in Domain::positions instead.
  double largest = 0;       ///< No strength is larger in size.
  double coupling = 0;
};

/// Spreads sources onto a grid, solves for their potential, and gathers its forces.
class ParticleMesh {
 public:
  /// `box` only sizes the kernels.
  ParticleMesh(Domain& domain, const MeshSpec& spec, const Box& box);

  void add_tasks(Plan& plan, const MeshSources& sources, MeshSums sums, const Buffer<Float4>& forces) const;

 private:
  Domain* domain_;
  MeshSpec spec_;
  GridSolver solver_;
  Kernel* spread_;
  Kernel* gather_;
  /// Sized at first use, since the pair list may add slots after the mesh is built.
  mutable Buffer<Int4> tiles_;
};

}  // namespace octomd
