#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/pme/mesh_spec.h"
#include "forces/pme/pass.h"

namespace octomd {

/// Spreads sources onto a grid, solves for their potential, and gathers its forces.
class Mesh {
 public:
  virtual ~Mesh() = default;

  virtual void follow_layout() = 0;
  virtual void add_tasks(Plan& plan, Step step, const Pass& pass, const Buffer<Float4>& forces) = 0;
  /// Null unless the update would gather faster.
  virtual const MeshPotential* potential() const { return nullptr; }
};

/// For the cpu back end.
std::unique_ptr<Mesh> make_native_mesh(Domain& domain, const MeshSpec& spec);

/// For all others. `box` only sizes the kernels.
std::unique_ptr<Mesh> make_tiled_mesh(Domain& domain, const MeshSpec& spec, const Box& box);

}  // namespace octomd
