#pragma once

#include "dynamics/constraints/job.h"
#include "dynamics/constraints/partition.h"

namespace octomd {

/// The moving atoms on the device, in clusters that one work-item can constrain on its own.
class Clusters {
 public:
  Clusters(Domain& domain, const ConstraintPartition& partition, const ConstraintParams& params, Buffer<int> tags);

  /// Adds the task that corrects the vectors of stars and waters.
  void solve(Plan& plan, const Buffer<Float4>& vectors, const ConstraintJob& job, const Buffer<Status>& status) const;

  const ClusterRanges& ranges() const { return ranges_; }
  const Buffer<Int4>& members() const { return members_; }
  const Buffer<Float4>& shapes() const { return shapes_; }
  const Buffer<float>& weights() const { return weights_; }
  const LincsEffort& effort() const { return effort_; }

 private:
  Domain* domain_;
  LincsEffort effort_;
  ClusterRanges ranges_{};
  Buffer<Int4> members_;
  Buffer<Float4> shapes_;
  Buffer<float> weights_;
  Buffer<int> tags_;
};

}  // namespace octomd
