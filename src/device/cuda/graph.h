#pragma once

#include "device/cuda/driver.h"
#include "device/plan.h"

namespace octomd::cuda {

struct GraphStyle {
  int architecture = 0;
  bool is_chain =
      false;  ///< Each task follows the one before. Otherwise there is an edge only where buffers demand one.
};

/// The plan as a graph in the current context.
Owned<GraphInstance> build_graph(const Plan& plan, GraphStyle style);

}  // namespace octomd::cuda
