#pragma once

#include "device/cuda/driver.h"
#include "device/plan.h"

namespace octomd::cuda {

/// The plan as a graph in the current context, with an edge only where buffers demand one.
Owned<GraphInstance> build_graph(const Plan& plan, int architecture);

}  // namespace octomd::cuda
