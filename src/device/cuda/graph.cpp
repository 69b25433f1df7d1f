#include "device/cuda/graph.h"

#include "device/cuda/generation.h"
#include "device/dependencies.h"
#include "device/gpu/launch.h"

namespace octomd::cuda {
namespace {

NodeAttributeValue highest_priority() {
  int lowest = 0;
  NodeAttributeValue highest;
  check(driver().priority_range(&lowest, &highest.priority), "tell its priorities");
  return highest;
}

}  // namespace

// Along a programmatic edge the child starts early and waits, in WAIT_FOR_INPUTS, until its parents have ended. Every
// thread passes there before it ends or starts its own children, so edges that others imply are still not needed.
Owned<GraphInstance> build_graph(std::span<const JointTask> tasks, int architecture) {
  const bool has_programmatic_edges = architecture >= 90 && !acts_as_sm_80() && driver().graph_add_edges != nullptr;
  const NodeAttributeValue urgent = highest_priority();
  const Owned<Graph> graph = driver().create("create a graph", driver().graph_create, driver().graph_destroy, 0U);

  std::vector<GraphNode*> nodes(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    const auto& [device, task, parents] = tasks[i];
    std::vector<GraphNode*> ordinary;
    std::vector<GraphNode*> programmatic;
    for (const int parent : parents) {
      const bool starts_early = has_programmatic_edges && tasks[parent].device == device;
      (starts_early ? programmatic : ordinary).push_back(nodes[parent]);
    }

    // A kernel runs on the GPU that its function was loaded on.
    gpu::Launch launch(*task);
    const KernelNodeParameters parameters{.function = launch.function,
                                          .grid = {launch.groups, 1, 1},
                                          .block = {launch.group_size, 1, 1},
                                          .shared_bytes = launch.shared_bytes,
                                          .arguments = launch.arguments.data()};
    check(driver().graph_add_kernel(&nodes[i], graph.get(), ordinary.data(), ordinary.size(), &parameters),
          "add a kernel to a graph");
    for (GraphNode* parent : programmatic) {
      check(driver().graph_add_edges(graph.get(), &parent, &nodes[i], &programmatic_edge, 1), "add an edge to a graph");
    }
    if (task->priority == Priority::urgent) {
      check(driver().node_set(nodes[i], NodeAttribute::priority, &urgent), "set a kernel's priority");
    }
  }
  return driver().create("instantiate a graph", driver().graph_instantiate, driver().instance_destroy, graph.get(),
                         graph_use_node_priority);
}

Owned<GraphInstance> build_graph(const Plan& plan, int architecture) {
  std::vector<JointTask> tasks;
  for (std::vector<int>& parents : find_parents(plan.tasks()))
    tasks.push_back({0, &plan.tasks()[tasks.size()], std::move(parents)});
  return build_graph(tasks, architecture);
}

}  // namespace octomd::cuda
