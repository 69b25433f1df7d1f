#pragma once

#include <memory>

#include "domain/domain.h"
#include "forces/virtual_sites/site_table.h"
#include "model/run_params.h"

namespace octomd {

/// Massless particles whose places follow from other atoms, or from other sites. It must not outlive its Domain.
class VirtualSites {
 public:
  VirtualSites(Domain& domain, const sites::SiteTable& table);

  /// Adds the task that puts the sites in place. It comes before the search and the forces.
  void add_placement(Plan& plan, Step step) const;

  /// Adds the task that passes each site's force on to its atoms and leaves it zero, and corrects the virial for that.
  void add_spreading(Plan& plan, Step step, const Buffer<Float4>& forces) const;

  /// Adds the task that gives the sites their velocities in Domain::frame, once it holds positions and velocities.
  void add_frame_velocities(Plan& plan) const;

 private:
  Kernel& kernel(const char* name) const;

  Domain* domain_;
  int ring_count_;
  KernelOptions options_;
  Buffer<sites::Site> sites_;
  Buffer<sites::SiteMember> members_;
  Buffer<DeviceBox> placement_box_;  ///< A barostat changes the box before the frame is complete.
};

/// Null if the system has none.
std::unique_ptr<VirtualSites> make_virtual_sites(Domain& domain, const System& system, const RunParams& params);

}  // namespace octomd
