#include "device/cuda/graph.h"

#include "device/cuda/experiment.h"
#include "device/cuda/program.h"
#include "device/dependencies.h"

namespace octomd::cuda {
namespace {

// Along a programmatic edge the child starts early and waits, in KERNEL_BEGIN, until its parents have ended. Every
// thread waits before all else, so no kernel ends before its parents, and edges that others imply are still not needed.
bool is_programmatic(const Task& parent, const Task& child, std::size_t parent_count) {
  switch (experiment().edges) {
    case Experiment::Edges::none:
      return false;
    case Experiment::Edges::urgent:
      return parent_count == 1 && parent.priority == Priority::urgent && child.priority == Priority::urgent;
    case Experiment::Edges::single:
      return parent_count == 1;
    case Experiment::Edges::all:
      return true;
  }
  return false;
}

NodeAttributeValue highest_priority() {
  int lowest = 0;
  NodeAttributeValue highest;
  check(driver().priority_range(&lowest, &highest.priority), "tell its priorities");
  return highest;
}

}  // namespace

Owned<GraphInstance> build_graph(const Plan& plan, int architecture) {
  const bool has_programmatic_edges = architecture >= 90 && driver().graph_add_edges != nullptr;
  const NodeAttributeValue urgent = highest_priority();
  const std::vector<Task>& tasks = plan.tasks();
  std::vector<std::vector<int>> parents = find_parents(tasks);
  const Owned<Graph> graph = create("create a graph", driver().graph_create, 0U);

  std::vector<GraphNode*> nodes(tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    if (experiment().serial && i > 0) parents[i] = {static_cast<int>(i) - 1};
    std::vector<GraphNode*> ordinary;
    std::vector<GraphNode*> programmatic;
    for (const int parent : parents[i]) {
      const bool early = has_programmatic_edges && is_programmatic(tasks[parent], tasks[i], parents[i].size());
      (early ? programmatic : ordinary).push_back(nodes[parent]);
    }

    Launch launch(tasks[i]);
    const KernelNodeParameters parameters = launch.parameters();
    check(driver().graph_add_kernel(&nodes[i], graph.get(), ordinary.data(), ordinary.size(), &parameters),
          "add a kernel to a graph");
    for (GraphNode* parent : programmatic) {
      check(driver().graph_add_edges(graph.get(), &parent, &nodes[i], &programmatic_edge, 1), "add an edge to a graph");
    }
    if (experiment().priorities && tasks[i].priority == Priority::urgent) {
      check(driver().node_set(nodes[i], NodeAttribute::priority, &urgent), "set a kernel's priority");
    }
  }
  return create("instantiate a graph", driver().graph_instantiate, graph.get(),
                experiment().priorities ? graph_use_node_priority : 0);
}

}  // namespace octomd::cuda
