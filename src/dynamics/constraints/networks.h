#pragma once

#include "dynamics/constraints/job.h"
#include "dynamics/constraints/partition.h"

namespace octomd {

/// Constraints that are coupled beyond one cluster, such as chains and rings, on the device.
class Networks {
 public:
  Networks(Domain& domain, const ConstraintPartition& partition, const ConstraintParams& params, Buffer<int> tags);

  bool empty() const { return links_.size() == 0; }

  /// Adds the tasks that correct the vectors of the networks' atoms.
  void solve(Plan& plan, const Buffer<Float4>& vectors, const ConstraintJob& job, const Buffer<Status>& status) const;

  /// For slow growth, which rewrites them.
  const Buffer<Link>& links() const { return links_; }
  const Buffer<Node>& nodes() const { return nodes_; }
  const Buffer<Coupling>& couplings() const { return couplings_; }

 private:
  Domain* domain_;
  ConstraintParams params_;
  int group_size_ = 1;
  int colours_ = 0;
  bool has_triangles_ = false;
  bool blocks_are_whole_ = true;  ///< No network is split between work-groups.
  int held_couplings_ = 0;        ///< The most that a link has, if LINCS can keep all links in registers.
  Buffer<int> tags_;
  Buffer<NetworkBlock> blocks_;
  Buffer<Link> links_;
  Buffer<Coupling> couplings_;
  Buffer<Node> nodes_;
  Buffer<int> ends_;
  Buffer<Float4> solved_, axes_;
  Buffer<float> multipliers_, terms_;
};

}  // namespace octomd
