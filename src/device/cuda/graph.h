#pragma once

#include <span>

#include "device/cuda/driver.h"
#include "device/plan.h"

namespace octomd::cuda {

/// The plan as a graph in the current context, with an edge only where buffers demand one.
Owned<GraphInstance> build_graph(const Plan& plan, int architecture);
Owned<GraphInstance> build_graph(std::span<const JointTask> tasks, int architecture);

}  // namespace octomd::cuda
